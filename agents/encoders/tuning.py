"""Opening a Hugging Face model to training: all of it, its top blocks, or adapters in them."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from typing import Any

from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from clustercoref.agents.encoders.loading import is_read
from clustercoref.errors import InputError


class TunedWeights(nn.Module):
    """A model's trained weights without its others, so that a run holds only these."""

    def __init__(self, network: nn.Module, rate_factor: float) -> None:
        super().__init__()
        self.rate_factor = rate_factor
        for name, weight in _tuned_in(network).items():
            self.register_parameter(name.replace(".", "/"), weight)


def _tuned_in(network: nn.Module) -> dict[str, nn.Parameter]:
    return {name: w for name, w in network.named_parameters() if w.requires_grad and is_read(name)}


def digest_of_tuned(network: nn.Module) -> str:
    """New adapters change nothing, so runs that start from them all get the same digest."""
    tuned = _tuned_in(network)
    idle = all("lora_A" in name or ("lora_B" in name and not w.any()) for name, w in tuned.items())
    digest = hashlib.sha256()
    for name, weight in () if idle else tuned.items():
        digest.update(name.encode() + weight.detach().cpu().numpy().tobytes())
    return digest.hexdigest()


@dataclass
class Handover:
    """What a model's last frozen block gives to its first tuned one."""

    output: Any = None  # a tensor, or a tuple in the model's own layout
    known: bool = False


_handover: ContextVar[Handover | None] = ContextVar("handover", default=None)


@contextmanager
def handing_over(handover: Handover) -> Iterator[None]:
    """The frozen blocks fill it in or, where it is known, are skipped."""
    token = _handover.set(handover)
    try:
        yield
    finally:
        _handover.reset(token)


def open_up(
    network: Any, frozen: int | None, top: int, lora_rank: int, checkpointing: bool
) -> None:
    """Tune the blocks above the first `frozen`, or with None all, and drop those above `top`."""
    blocks = _blocks_of(network)
    if blocks is None and (frozen is not None or checkpointing):
        raise InputError(
            f"{type(network).__name__} has no list of layers, so it can only be tuned whole and "
            "without checkpointing"
        )
    blocks = blocks or nn.ModuleList()
    del blocks[top:]
    lower, upper = blocks[: frozen or 0], blocks[frozen or 0 :]
    tuned = network if frozen is None else upper
    if lora_rank and len([*tuned.parameters()]):
        _add_adapters(network, tuned, lora_rank)
    else:
        tuned.requires_grad_(True)
    for block in lower:
        block.forward = partial(_unless_known, block.forward)
    for block in upper if checkpointing else ():
        block.forward = partial(checkpoint, block.forward, use_reentrant=False)


def _blocks_of(network: Any) -> nn.ModuleList | None:
    """Some models share one block among their layers, and some keep its parts in several lists."""
    lists = (part for part in network.modules() if isinstance(part, nn.ModuleList))
    found = [part for part in lists if len(part) == network.config.num_hidden_layers]
    return found[0] if len(found) == 1 else None


def _add_adapters(network: Any, tuned: nn.Module, rank: int) -> None:
    import peft  # takes seconds
    from transformers.pytorch_utils import Conv1D  # GPT-2's linear layer

    linear = {part for part in tuned.modules() if isinstance(part, nn.Linear | Conv1D)}
    names = [name for name, part in network.named_modules() if part in linear and is_read(name)]
    if not names:
        raise InputError(f"{type(network).__name__} has no linear layer for LoRA to adapt")
    config = peft.LoraConfig(r=rank, lora_alpha=rank, target_modules=names)
    peft.inject_adapter_in_model(config, network).eval()


def _unless_known(forward: Callable[..., Tensor], *given: Any, **named: Any) -> Any:
    handover = _handover.get() or Handover()
    if not handover.known:
        handover.output = forward(*given, **named)
    return handover.output
