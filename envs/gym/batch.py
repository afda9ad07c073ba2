"""`ClusterMergeBatch-v0`: many games as a Gymnasium vector environment."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from clustercoref.corpora import Data
from clustercoref.document import Document
from clustercoref.envs.core.agendas import Rules
from clustercoref.envs.core.boards import Board, Boards, Detector, Linker
from clustercoref.envs.core.checks import whole_number, whole_numbers
from clustercoref.envs.core.dynamics import Ints
from clustercoref.envs.core.episodes import Episodes
from clustercoref.envs.core.observations import (
    SURFACE_FEATURE_NAMES,
    Observation,
    observe,
    surface_features,
)
from clustercoref.envs.core.state import Features
from clustercoref.envs.gym.rendering import check_render_mode, render_text
from clustercoref.envs.gym.sampling import DocumentSampler, read_options
from clustercoref.envs.gym.spaces import spaces_for
from clustercoref.errors import InputError, check_range
from clustercoref.features.flags import Flags
from clustercoref.metrics import Metric

Result = TypeVar("Result")


class ClusterMergeBatchEnv(VectorEnv[Observation, Any, NDArray[Any]]):
    """`num_envs` games of `ClusterMerge-v0`, which takes the same other arguments.

    With the same seeds, game i plays as the i-th environment of a `SyncVectorEnv`. `mentions` and
    `links` are called once for each document, when the batch is made. Since vector wrappers convert
    arrays of numbers alone, `infos["document"]` has indices into `documents`, not ids.

    Args:
        num_envs: The number of games.
        threads: How many threads share them.
        autoreset_mode: When a game that is over begins anew, in Gymnasium's terms.
    """

    metadata = {  # noqa: RUF012
        "render_modes": ["ansi"],
        "render_fps": 1,
        "autoreset_mode": AutoresetMode.NEXT_STEP,
    }

    def __init__(
        self,
        num_envs: int = 1,
        data: Data = "sample",
        split: str = "train",
        fold: int = 0,
        reward: str | Metric = "b3",
        singletons: str = "keep",
        agenda: str = "left-to-right",
        max_candidates: int = 32,
        links_per_mention: int = 8,
        mentions: Detector | None = None,
        links: Linker | None = None,
        features: Features | None = surface_features,
        render_mode: str | None = None,
        threads: int = 1,
        autoreset_mode: str | AutoresetMode = AutoresetMode.NEXT_STEP,
        drop: bool = False,
    ) -> None:
        check_range("num_envs", num_envs, 1)
        check_range("threads", threads, 1, 1024)
        self._mode = AutoresetMode(autoreset_mode)
        self.metadata = {**self.metadata, "autoreset_mode": self._mode}
        self.num_envs, self.render_mode = num_envs, check_render_mode(render_mode)
        self._rules = Rules(agenda, max_candidates, links_per_mention, drop)
        self._features, self._scoring = features, (reward, singletons)
        self._sampler = DocumentSampler(data, split, fold, mentions, links)
        self._own_boards = [self._sampler.board(document) for document in self._sampler.documents]
        self._randoms = [seeding.np_random()[0] for _ in range(num_envs)]
        self._over: Flags = np.zeros(num_envs, np.bool_)

        # Each thread steps a share of the games, as a batch of its own.
        self._shares = np.array_split(np.arange(num_envs), min(threads, num_envs))
        self._lay_out([], [], np.zeros(num_envs, np.int64))
        rows = observe(self._batches[0].offers[:1], features)
        self.single_observation_space, self.single_action_space = spaces_for(rows)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def __getstate__(self) -> dict[str, Any]:
        """A copy starts threads of its own."""
        return {name: value for name, value in vars(self).items() if name != "_pool"}

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Observation, dict[str, Any]]:
        """Game i gets the seed `seed + i`. Beside the single game's options, takes `reset_mask`."""
        options = dict(options or {})
        chosen = np.asarray(options.pop("reset_mask", np.ones(self.num_envs)), np.bool_)
        seeds = _seeds(seed, self.num_envs)
        if len(seeds) != self.num_envs or chosen.shape != (self.num_envs,):
            raise InputError(
                f"seeds and reset_mask need an entry for each of {self.num_envs} games"
            )
        super().reset(seed=seeds[0])
        for g, own in enumerate(seeds):
            if chosen[g] and own is not None:
                self._randoms[g] = seeding.np_random(own)[0]
        self._begin(chosen, options)
        return self._observed(), self._infos(np.zeros_like(chosen), chosen)

    def step(self, actions: Any) -> tuple[Observation, Any, Flags, Flags, dict[str, Any]]:
        actions = whole_numbers("the actions", actions, self.num_envs)
        if actions.min() < 0 or actions.max() >= self._rules.actions:
            raise InputError(f"the actions {actions} are outside {self.action_space}")
        resetting = self._over & (self._mode is AutoresetMode.NEXT_STEP)
        both = zip(self._batches, self._shares, strict=True)
        masked = ~(np.concatenate([b.offers._on_offer(actions[g]) for b, g in both]) | resetting)
        actions[masked | resetting] = 0
        rewards, ended = np.empty(self.num_envs), np.empty(self.num_envs, np.bool_)

        def take(batch: Episodes, games: Ints) -> None:
            rewards[games] = batch._take(actions[games])
            ended[games] = batch.offers.done & ~resetting[games]

        if self._mode is AutoresetMode.SAME_STEP:
            self._each(take)
            first, final, anew = [], self._final(ended, masked) if ended.any() else {}, ended
        else:
            first, final, anew = [take], {}, resetting
        observations = self._observed(*first, partial(self._restart, anew, None))
        self._over = ended & ~anew
        infos = self._infos(masked & ~anew, np.ones_like(ended)) | final
        return observations, rewards, ended, np.zeros_like(ended), infos

    def render(self) -> Any:
        states = (state for batch in self._batches for state in batch.offers.states())
        return tuple(map(render_text, states)) if self.render_mode else None

    def action_masks(self) -> NDArray[np.int8]:
        """[games, actions]"""
        masks = [batch.offers._mask(self._rules.actions) for batch in self._batches]
        return np.concatenate(masks).view(np.int8)

    def action_rewards(self) -> NDArray[np.float64]:
        """[games, actions]: 0 for pass and for masked ones. It reads the gold."""
        rewards = np.concatenate(self._each(lambda batch, _: batch.action_rewards()))
        return np.pad(rewards, ((0, 0), (0, self._rules.actions - rewards.shape[1])))

    def close_extras(self, **_: Any) -> None:
        if pool := vars(self).pop("_pool", None):
            pool.shutdown()

    @cached_property
    def _pool(self) -> ThreadPoolExecutor:
        return ThreadPoolExecutor(len(self._shares) - 1)

    def _lay_out(self, extra: Sequence[Document], their_boards: list[Board], places: Ints) -> None:
        """Start all games afresh, at these places among the batch's own and extra documents."""
        documents = (*self._sampler.documents, *extra)
        boards = Boards([*self._own_boards, *their_boards])
        self._batches = [
            Episodes(documents, boards, self._rules, places[share], *self._scoring)
            for share in self._shares
        ]
        self.documents, self._over[:] = documents, False

    def _begin(self, chosen: Flags, options: dict[str, Any]) -> None:
        if not (games := np.flatnonzero(chosen)).size:
            return
        wanted, *given = read_options(options)
        is_own = wanted is None or isinstance(self._sampler.choose(self.np_random, wanted), int)
        if all(option is None for option in given) and is_own:
            self._each(partial(self._restart, chosen, wanted))
            self._over[games] = False
        elif chosen.all():
            drawn = [self._sampler.choose(self._randoms[g], wanted) for g in games]
            distinct = list(dict.fromkeys(drawn))
            extra = [self._sampler.document(each) for each in distinct]
            boards = [self._sampler.board(document, *given) for document in extra]
            places = len(self._own_boards) + np.array([distinct.index(each) for each in drawn])
            self._lay_out(extra, boards, places)
        else:
            raise InputError(
                "a new document, mentions, links or clusters cannot go with a reset_mask"
            )

    def _restart(self, chosen: Flags, wanted: object, batch: Episodes, games: Ints) -> None:
        if (rows := np.flatnonzero(chosen[games])).size:
            drawn = [self._sampler.choose(self._randoms[g], wanted) for g in games[rows]]
            batch._restart(rows, np.array(drawn, np.int64))

    def _each(self, work: Callable[[Episodes, Ints], Result]) -> list[Result]:
        """The caller's thread takes the first share."""
        own, *others = zip(self._batches, self._shares, strict=True)
        futures = [self._pool.submit(work, *other) for other in others]
        try:
            return [work(*own), *(future.result() for future in futures)]
        except BaseException:
            wait(futures)
            raise

    def _observed(self, *first: Callable[[Episodes, Ints], None]) -> Observation:
        """Each thread does `first` and goes on to observe, so that it waits only once in a step."""
        shape = self.num_envs, self._rules.actions, len(SURFACE_FEATURE_NAMES)
        # Each thread writes its own rows, which spares a copy on one thread.
        in_place = len(self._shares) > 1 and self._features is surface_features
        rows = np.empty(shape, np.float32) if in_place else None

        def work(batch: Episodes, games: Ints) -> Observation:
            for job in first:
                job(batch, games)
            own = None if rows is None else rows[games[0] : games[-1] + 1]
            return observe(batch.offers, self._features, own)

        if len(parts := self._each(work)) == 1:
            return parts[0]
        if rows is not None:
            return {"features": rows, "action_mask": self.action_masks()}
        return {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}

    def _infos(self, masked: Flags, of: Flags) -> dict[str, Any]:
        infos = {
            "document": np.concatenate([batch.offers.documents for batch in self._batches]),
            "score": np.concatenate([batch.true_scores for batch in self._batches]),
            "shaped_score": np.concatenate([batch.scores for batch in self._batches]),
            "action_mask": self.action_masks(),
            "masked_action": masked,
        }
        return infos | {f"_{key}": of.copy() for key in infos}

    def _final(self, ended: Flags, masked: Flags) -> dict[str, Any]:
        """What the games that are about to begin anew showed at their end."""
        last = np.full(self.num_envs, None, object)
        for batch, share in zip(self._batches, self._shares, strict=True):
            for row in np.flatnonzero(ended[share]).tolist():
                seen = observe(batch.offers[row : row + 1], self._features)
                last[share[row]] = {key: rows[0] for key, rows in seen.items()}
        infos = self._infos(masked, ended)
        return {"final_obs": last, "_final_obs": ended, "final_info": infos, "_final_info": ended}


def _seeds(seed: Any, games: int) -> list[int | None]:
    if seed is None:
        return [None] * games
    if np.ndim(seed) == 0:
        return [whole_number("a seed", seed) + g for g in range(games)]
    return [None if own is None else whole_number("a seed", own) for own in seed]
