"""Warm starts: `start_from` takes a whole model's weights, and `init` its pair network's."""

from torch import nn

from clustercoref.agents import PairNetwork
from clustercoref.agents.core.model import is_module
from clustercoref.errors import InputError
from clustercoref.experiments.config.schema import TO_BE_GIVEN, Config
from clustercoref.experiments.migrations import RETIRED_MODELS, pair_network_among
from clustercoref.experiments.runs.folder import Run
from clustercoref.experiments.runs.names import run_of
from clustercoref.experiments.runs.tensors import load_tensors, load_weights


def source_of(config: Config) -> Run | None:
    if not (name := config.source):
        return None
    if (source := run_of(name)) and source.exists():
        return source
    if name == TO_BE_GIVEN:
        raise InputError("this config continues a trained model; name that with --start-from")
    if name in RETIRED_MODELS:
        raise InputError(f"{name} is not bundled; CHANGELOG.md says where to get its folder")
    raise InputError(
        f"--start-from: {name} is not a run or a bundled model"
        if config.start_from
        else f"--init: {name} is not a run folder; --start-from also takes a bundled model"
    )


def warm_start(source: Run, policy: nn.Module, whole: bool) -> None:
    part, prefix = (policy, "") if whole else _pair_networks(source, policy)
    load_weights(part, source.weights("best"), prefix)


def pair_network_of(policy: object) -> str | None:
    """Where the policy holds its first one."""
    parts = policy.named_modules() if is_module(policy) else ()
    return next((name for name, part in parts if isinstance(part, PairNetwork)), None)


def _pair_networks(source: Run, policy: nn.Module) -> tuple[nn.Module, str]:
    """The policy's own, and how the names of the source's weights begin."""
    if (ours := pair_network_of(policy)) is None:
        raise InputError(f"--init needs {type(policy).__name__} to hold a PairNetwork")
    recorded = source.record.get("pair_network")
    if not (theirs := recorded or pair_network_among(load_tensors(source.weights("best")))):
        raise InputError(f"--init needs the policy of {source.folder} to hold a PairNetwork")
    return policy.get_submodule(ours), f"{theirs}."
