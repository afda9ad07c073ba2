"""Making and checking all that a run needs."""

from typing import NamedTuple

import torch

from clustercoref.agents import BatchPolicy, Learner, check_policy
from clustercoref.agents.core.model import has_weights
from clustercoref.agents.core.pieces import pieces_of
from clustercoref.agents.learners.optimising import Optimising
from clustercoref.errors import InputError
from clustercoref.experiments.config.classes import build, import_class
from clustercoref.experiments.config.schema import Config
from clustercoref.experiments.runs.batches import cuts_for
from clustercoref.experiments.runs.devices import seed_everything, use_device
from clustercoref.experiments.runs.folder import Run
from clustercoref.experiments.runs.models import policy_of
from clustercoref.experiments.runs.splits import Splits
from clustercoref.experiments.runs.starting import warm_start
from clustercoref.experiments.runs.tensors import check_storable
from clustercoref.experiments.runs.training_data import trained_on
from clustercoref.metrics import Metric


class Parts(NamedTuple):
    policy: BatchPolicy
    learner: Learner
    reward: str | Metric
    optimising: Optimising
    splits: Splits
    continues: bool  # a trained model, which may stay the best


def assemble(
    config: Config,
    policy: BatchPolicy | None,
    learner: Learner | None,
    splits: Splits,
    source: Run | None,
) -> Parts:
    device = use_device(config.device)
    seed_everything(config.seed)
    policy = policy_of(config, policy, build)
    learner = build(config.learner) if learner is None else learner
    continues = bool(config.start_from or trained_on(policy))
    parts = Parts(policy, learner, build(config.reward), _optimising(config), splits, continues)
    if has_weights(policy):
        check_storable(policy)
        if source:
            warm_start(source, policy, whole=bool(config.start_from))
        policy.to(device)
        learner.build(parts.policy)
        trained = torch.nn.ModuleDict({"policy": policy, "learner": learner}).to(device)
        parts.optimising.check(trained)
    playable = (document for document in splits.train if len(document.mentions) > 2)
    for shortest in sorted(playable, key=lambda document: len(document.tokens))[:1]:
        cuts = cuts_for(parts.policy, shortest, config.piece_size)
        first = next(pieces_of(shortest, shortest.mentions, cuts)) if len(cuts) > 2 else shortest
        check_policy(parts.policy, [first])
    return parts


def _optimising(config: Config) -> Optimising:
    def torch_class(name: str, module: str, kind: type) -> type:
        found = import_class(name if "." in name else f"{module}.{name}")
        if not issubclass(found, kind):
            raise InputError(f"{name} is not a subclass of {module}.{kind.__name__}")
        return found

    schedules = "torch.optim.lr_scheduler", torch.optim.lr_scheduler.LRScheduler
    return Optimising(
        weight_decay=config.weight_decay,
        average=config.average,
        clip=config.max_gradient_norm,
        optimiser=torch_class(config.optimiser, "torch.optim", torch.optim.Optimizer),
        optimiser_arguments=config.optimiser_arguments or {},
        rate_factors=config.rate_factors or {},
        schedule=torch_class(config.schedule, *schedules) if config.schedule else None,
        schedule_arguments=config.schedule_arguments or {},
    )
