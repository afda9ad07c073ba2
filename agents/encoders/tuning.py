"""Opening a Hugging Face model to training: all of it, its top blocks, or adapters in them."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from clustercoref.agents.encoders.int8 import Int8Map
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


@contextmanager
def skipping(blocks: Sequence[nn.Module], output: Any) -> Iterator[None]:
    """These blocks give this output, which is a tensor or a tuple in the model's own layout."""
    for block in blocks:
        block.forward = lambda *_, **__: output
    try:
        yield
    finally:
        for block in blocks:
            del block.forward


def open_up(
    network: Any, frozen: int | None, top: int, lora_rank: int, checkpointing: bool
) -> list[nn.Module]:
    """Tune the blocks above the first `frozen`, or with None all, and drop those above `top`.

    It returns the frozen blocks.
    """
    if not (blocks := _blocks_of(network)) and (frozen is not None or checkpointing):
        raise InputError(
            f"{type(network).__name__} has no list of layers, so it can only be tuned whole and "
            "without checkpointing"
        )
    del blocks[top:]
    upper = blocks[frozen or 0 :]
    tuned = network if frozen is None else upper
    if lora_rank and len([*tuned.parameters()]):
        _add_adapters(network, tuned, lora_rank)
    else:
        tuned.requires_grad_(True)
    for block in upper if checkpointing else ():
        block.forward = partial(checkpoint, block.forward, use_reentrant=False)
    return list(blocks[: frozen or 0])


def drop_blocks_above(network: Any, top: int, probe: Tensor) -> None:
    """A model that treats its last layer apart, as by normalising it, keeps one block more."""
    blocks = _blocks_of(network)
    if not 0 < top < len(blocks):
        return
    del blocks[top + 1 :]
    read = partial(network, input_ids=probe, output_hidden_states=True)
    expected, spare = read().hidden_states[top], blocks.pop(top)
    if not read().hidden_states[top].equal(expected):
        blocks.append(spare)


def _blocks_of(network: Any) -> nn.ModuleList:
    """It is empty if the layers share one block or keep its parts in several lists."""
    lists = (part for part in network.modules() if isinstance(part, nn.ModuleList))
    found = [part for part in lists if len(part) == network.config.num_hidden_layers]
    return found[0] if len(found) == 1 else nn.ModuleList()


def _add_adapters(network: Any, tuned: nn.Module, rank: int) -> None:
    """LoRA (Hu et al. 2022): a linear map adds the product of two thin ones, which starts at 0."""
    from transformers.pytorch_utils import Conv1D  # GPT-2's linear layer

    linear = {part for part in tuned.modules() if isinstance(part, nn.Linear | Conv1D)}
    parts = [part for name, part in network.named_modules() if part in linear and is_read(name)]
    if not parts:
        raise InputError(f"{type(network).__name__} has no linear layer for LoRA to adapt")
    for part in parts:
        inputs, outputs = part.weight.shape if isinstance(part, Conv1D) else part.weight.T.shape
        # The weights are named as peft names them.
        part.lora_A = nn.ModuleDict({"default": nn.Linear(inputs, rank, bias=False)})
        part.lora_B = nn.ModuleDict({"default": nn.Linear(rank, outputs, bias=False)})
        nn.init.zeros_(part.lora_B["default"].weight)
        part.register_forward_hook(_adapted)


def _adapted(linear: Any, given: tuple[Tensor], output: Tensor) -> Tensor:
    down, up = linear.lora_A["default"].weight, linear.lora_B["default"].weight
    if not isinstance(linear.forward, Int8Map) or torch.is_grad_enabled() or not output.is_cpu:
        return output + nn.functional.linear(nn.functional.linear(*given, down), up)
    # A float product's last digits depend on its batch, and the next rounding would magnify them.
    for window, own in zip(*given, output, strict=True):
        own += nn.functional.linear(nn.functional.linear(window, down), up)
    return output
