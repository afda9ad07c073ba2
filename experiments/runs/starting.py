"""Warm starts: `start_from` takes a whole model, and `init` its pair network alone."""

from torch import nn

from clustercoref.agents import PairNetwork
from clustercoref.agents.core.model import is_module
from clustercoref.errors import InputError
from clustercoref.experiments.config.schema import Config
from clustercoref.experiments.migrations import pair_network_among
from clustercoref.experiments.runs.folder import Run
from clustercoref.experiments.runs.names import run_of
from clustercoref.experiments.runs.tensors import load_tensors, load_weights
from clustercoref.terminal import say


def source_of(config: Config) -> Run | None:
    if config.start_from:
        if not ((source := run_of(config.start_from)) and source.exists()):
            raise InputError(f"--start-from: {config.start_from} is not a run or a bundled model")
        return source
    if config.init and not Run(config.init).exists():
        raise InputError(
            f"--init: {config.init} is not a run folder; --start-from also takes a bundled model"
        )
    return Run(config.init) if config.init else None


def warm_start(source: Run, policy: nn.Module, whole: bool) -> None:
    if whole:
        load_weights(policy, source.weights("best"))
        return
    if (ours := pair_network_of(policy)) is None:
        raise InputError(f"--init needs {type(policy).__name__} to hold a PairNetwork")
    if (theirs := _stored_pair_network(source)) is None:
        raise InputError(f"--init needs the policy of {source.folder} to hold a PairNetwork")
    load_weights(policy.get_submodule(ours), source.weights("best"), prefix=f"{theirs}.")
    say(f"--init takes the pair network of {source.folder} alone; --start-from takes all of it")


def pair_network_of(policy: object) -> str | None:
    """Where the policy holds its first one."""
    parts = policy.named_modules() if is_module(policy) else ()
    return next((name for name, part in parts if isinstance(part, PairNetwork)), None)


def _stored_pair_network(run: Run) -> str | None:
    if "pair_network" in run.record:
        return run.record["pair_network"] and str(run.record["pair_network"])
    return pair_network_among(load_tensors(run.weights("best")))
