"""Weights on disk, as safetensors."""

import hashlib
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn

from clustercoref.errors import InputError
from clustercoref.experiments.migrations import migrate_weights
from clustercoref.files import replacing


def check_storable(policy: nn.Module) -> None:
    for name, value in policy.state_dict().items():
        if not isinstance(value, Tensor) or value.layout != torch.strided:
            raise InputError(
                f"{type(policy).__name__}.{name} cannot be saved, since a run stores only dense "
                "tensors. Keep it in a buffer, or have get_extra_state return one tensor"
            )


def save_tensors(tensors: dict[str, Tensor], path: Path) -> None:
    # Copies, because safetensors refuses tensors that share memory, as tied weights do.
    copies = {name: tensor.detach().cpu().contiguous().clone() for name, tensor in tensors.items()}
    with replacing(path) as partial:
        partial.write_bytes(save(copies, metadata={"sha256": _checksum(copies)}))


def load_tensors(path: Path) -> dict[str, Tensor]:
    """The checksum is verified where the file has one."""
    try:
        with safe_open(path, framework="pt") as file:
            stored = (file.metadata() or {}).get("sha256")
            names = file.keys()
            tensors = {name: file.get_tensor(name).clone() for name in names}  # frees the file
    except FileNotFoundError:
        others = [name for name in ("best", "last") if path.with_stem(name).exists()]
        advice = f"try --weights {others[0]}" if others else "if the run was cut short, --resume it"
        raise InputError(f"{path} is missing; {advice}") from None
    except SafetensorError as error:
        raise InputError(f"{path} is damaged: {error}") from None
    if stored is not None and stored != _checksum(tensors):
        raise InputError(f"{path} is damaged: its numbers do not match its checksum")
    return tensors


def _checksum(tensors: dict[str, Tensor]) -> str:
    digest = hashlib.sha256()
    for name, tensor in sorted(tensors.items()):
        digest.update(ascii((name, str(tensor.dtype), tuple(tensor.shape))).encode())
        digest.update(tensor.reshape(-1).view(torch.uint8).numpy().data)
    return digest.hexdigest()


def load_weights(module: nn.Module, path: Path, prefix: str = "") -> None:
    """Fill the module from those of a file's tensors whose names start with the prefix."""
    tensors = load_tensors(path).items()
    weights = {name.removeprefix(prefix): t for name, t in tensors if name.startswith(prefix)}
    migrate_weights(weights, module)
    try:
        module.load_state_dict(weights)
    except RuntimeError as error:
        cause = str(error).splitlines()[1].strip()
        raise InputError(f"{path} does not fit {type(module).__name__}: {cause}") from None
