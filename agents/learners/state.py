"""What a learner keeps between epochs, as named tensors, so that nothing is pickled."""

import json
import pickle
from collections import deque
from collections.abc import Sized
from contextlib import suppress
from copy import deepcopy
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from clustercoref.errors import InputError

Tensors = dict[str, Tensor]
_OF_EVERY_MODULE = vars(nn.Module()).keys()
_COLLECTIONS = {kind.__name__: kind for kind in (list, tuple, set, dict)}


class LearnerState:
    """All but its weights: torch's extra state, and the attributes that training has changed."""

    def __init__(self, learner: nn.Module) -> None:
        self._learner, self._name = learner, type(learner).__name__
        self._at_first = {name: _summary(value) for name, value in self._attributes().items()}
        self.save()  # an extra state that cannot be saved should not cost an epoch

    def save(self) -> Tensors:
        tensors: Tensors = {}
        extra = {n: v for n, v in self._learner.state_dict().items() if not isinstance(v, Tensor)}
        try:
            saved = {"extra": _packed(extra, tensors), "attributes": {}, "lost": []}
        except TypeError as error:
            raise InputError(f"{self._name}'s extra state cannot be saved: {error}") from None
        for name, value in self._attributes().items():
            if name not in self._at_first or _summary(value) != self._at_first[name]:
                try:
                    saved["attributes"][name] = _packed(value, tensors)
                except TypeError:
                    saved["lost"].append(name)
        return tensors | {
            "outline": torch.tensor(list(json.dumps(saved).encode()), dtype=torch.uint8)
        }

    def restore(self, tensors: Tensors, weights: Tensors, policy: nn.Module) -> None:
        extra = {}
        if tensors:
            saved = json.loads(tensors["outline"].numpy().tobytes())
            if saved["lost"] and "_extra_state" not in self._learner.state_dict():
                raise InputError(
                    f"the run cannot be resumed as it was: {self._name}.{saved['lost'][0]} changes "
                    "in training, and is not plain data. Save it through `get_extra_state`"
                )
            extra = _unpacked(saved["extra"], tensors)
            for name, value in saved["attributes"].items():
                setattr(self._learner, name, _unpacked(value, tensors))
        late = weights.keys() - self._learner.state_dict().keys()
        for name in sorted({path.partition(".")[0] for path in late}):
            setattr(self._learner, name, self._copy_for(name, weights, policy))
        self._learner.load_state_dict(weights | extra)

    def _copy_for(self, name: str, weights: Tensors, policy: nn.Module) -> nn.Module:
        """A target network is often copied from the policy in the first update."""
        wanted = {path: t.shape for path, t in weights.items() if path.startswith(f"{name}.")}
        for part in policy.modules() if wanted else ():
            if {path: t.shape for path, t in part.state_dict(prefix=f"{name}.").items()} == wanted:
                return deepcopy(part).requires_grad_(False)
        raise InputError(
            f"the run cannot be resumed until {self._name} makes {name!r} in `build(policy)`, and "
            "not in an update"
        )

    def _attributes(self) -> dict[str, Any]:
        return {n: v for n, v in vars(self._learner).items() if n not in _OF_EVERY_MODULE}


def _summary(value: Any) -> object:
    """It changes when the value does, as far as that can be told."""
    tensors: Tensors = {}
    try:
        return _packed(value, tensors), [tensor.tolist() for tensor in tensors.values()]
    except TypeError:
        with suppress(Exception):  # whatever an object that cannot be pickled raises
            return hash(pickle.dumps(value))  # to compare, and never to load
        return id(value), len(value) if isinstance(value, Sized) else None


def _packed(value: Any, tensors: Tensors) -> Any:
    """For JSON. Arrays are put among the tensors."""
    if isinstance(value, Tensor | np.ndarray | np.generic):
        tensors[name := str(len(tensors))] = torch.as_tensor(value).detach().clone()
        return ["tensor", name, str(value.device)] if isinstance(value, Tensor) else ["array", name]
    if value is None or type(value) in (bool, int, float, str):
        return value
    if isinstance(value, np.random.Generator):
        return ["generator", _packed(value.bit_generator.state, tensors)]
    if type(value) is deque:
        return ["deque", _packed(list(value), tensors), value.maxlen]
    if type(value) not in _COLLECTIONS.values():
        raise TypeError(
            f"a {type(value).__name__} is no number, string, array or collection of them"
        )
    items = value.items() if isinstance(value, dict) else value
    return [type(value).__name__, [_packed(item, tensors) for item in items]]


def _unpacked(packed: Any, tensors: Tensors) -> Any:
    match packed:
        case ["tensor", name, device]:
            return tensors[name].to(device)
        case ["array", name]:
            return tensors[name].numpy()[()]
        case ["generator", state]:
            state = _unpacked(state, tensors)
            bits = getattr(np.random, state["bit_generator"])()
            bits.state = state
            return np.random.Generator(bits)
        case ["deque", items, most]:
            return deque(_unpacked(items, tensors), most)
        case [kind, items]:
            return _COLLECTIONS[kind](_unpacked(item, tensors) for item in items)
    return packed
