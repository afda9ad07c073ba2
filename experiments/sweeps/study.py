"""Optuna, which says what to try next and what to give up. It stores nothing."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from typing import Any

import numpy as np

from clustercoref.experiments.sweeps.space import Dimension
from clustercoref.extras import needs_extra

with needs_extra("search", "a sweep with a search"):
    import optuna
    from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution
    from optuna.trial import TrialState

_RANDOM_TRIALS = 10  # before the sampler learns from scores
_WHOLE_TRIALS = 3  # that must have finished before any is pruned


class Study:
    """Trials go by their numbers. Optuna sees a choice as its position in the list."""

    def __init__(self, space: Sequence[Dimension], prune_after: int | None, seed: int) -> None:
        self._space, self._seed = space, seed
        pruner: optuna.pruners.BasePruner = optuna.pruners.NopPruner()
        if prune_after:
            pruner = optuna.pruners.MedianPruner(_WHOLE_TRIALS, n_warmup_steps=prune_after)
        with _quiet():
            self._study = optuna.create_study(direction="maximize", pruner=pruner)
        self._distributions = {dimension.key: _distribution(dimension) for dimension in space}
        self._trials: list[optuna.Trial] = []

    def suggest(self) -> dict[str, Any]:
        """Begin a trial whose settings no other has had. There must be such settings."""
        for attempt in count():
            # Seeded for each trial, or a resumed search would draw its first values again.
            sequence = np.random.SeedSequence([self._seed, len(self._trials), attempt])
            seed = int(sequence.generate_state(1)[0])
            self._study.sampler = (
                optuna.samplers.RandomSampler(seed)
                if attempt
                else optuna.samplers.TPESampler(n_startup_trials=_RANDOM_TRIALS, seed=seed)
            )
            trial = self._study.ask(self._distributions)
            if all(trial.params != other.params for other in self._trials):
                break
            with _quiet():
                self._study.tell(trial, state=TrialState.FAIL)
        self._trials.append(trial)
        drawn = trial.params
        return {d.key: drawn[d.key] if d.is_range else d.values[drawn[d.key]] for d in self._space}

    def recall(self, settings: Mapping[str, Any]) -> None:
        """Begin a trial that an earlier sitting drew."""
        self._study.enqueue_trial(
            {
                d.key: settings[d.key] if d.is_range else d.values.index(settings[d.key])
                for d in self._space
            }
        )
        self._trials.append(self._study.ask(self._distributions))

    def report(self, number: int, epoch: int, score: float) -> None:
        self._trials[number].report(score, epoch)

    def would_prune(self, number: int) -> bool:
        return self._trials[number].should_prune()

    def end(self, number: int, state: str, score: float | None) -> None:
        with _quiet():
            if state == "done":
                self._study.tell(self._trials[number], score)
            else:
                fate = TrialState.PRUNED if state == "pruned" else TrialState.FAIL
                self._study.tell(self._trials[number], state=fate)


def _distribution(dimension: Dimension) -> optuna.distributions.BaseDistribution:
    if not dimension.is_range:
        return CategoricalDistribution(range(len(dimension.values)))
    low, high = dimension.values
    return (IntDistribution if dimension.whole else FloatDistribution)(low, high, log=dimension.log)


@contextmanager
def _quiet() -> Iterator[None]:
    before = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        yield
    finally:
        optuna.logging.set_verbosity(before)
