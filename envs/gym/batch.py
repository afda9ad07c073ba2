"""`ClusterMergeBatch-v0`: many games as a Gymnasium vector environment."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

import numpy as np
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from clustercoref.corpora import Data
from clustercoref.envs.core.agendas import Rules
from clustercoref.envs.core.boards import Board, Boards, Detector
from clustercoref.envs.core.dynamics import Ints
from clustercoref.envs.core.episodes import Episodes
from clustercoref.envs.core.observing import Observation, observe, surface_features
from clustercoref.envs.core.state import Features
from clustercoref.envs.gym.rendering import check_render_mode, render_text
from clustercoref.envs.gym.sampling import Deal, Dealer, Linker, spaces_for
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
        features: Features = surface_features,
        render_mode: str | None = None,
        threads: int = 1,
        autoreset_mode: str | AutoresetMode = AutoresetMode.NEXT_STEP,
    ) -> None:
        check_range("num_envs", num_envs, 1)
        check_range("threads", threads, 1, 1024)
        self._mode = AutoresetMode(autoreset_mode)
        self.metadata = {**self.metadata, "autoreset_mode": self._mode}
        self.num_envs, self.render_mode = num_envs, check_render_mode(render_mode)
        self._rules, self._features = Rules(agenda, max_candidates, links_per_mention), features
        self._scoring = reward, singletons
        self._dealer = Dealer(data, split, fold, mentions, links)
        self._own = [Board.of(*self._dealer.deal(d)) for d in self._dealer.documents]
        self._randoms = [seeding.np_random()[0] for _ in range(num_envs)]
        self._over: Flags = np.zeros(num_envs, np.bool_)

        # Each thread steps a share of the games, as a batch of its own.
        self._shares = np.array_split(np.arange(num_envs), min(threads, num_envs))
        self._pool = ThreadPoolExecutor(threads) if len(self._shares) > 1 else None
        self._lay_out([], np.zeros(num_envs, np.int64))
        rows = observe(self._batches[0].offers[:1], features)["features"][0]
        self.single_observation_space, self.single_action_space = spaces_for(rows)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Observation, dict[str, Any]]:
        """Game i gets the seed `seed + i`. Beside the single game's options, takes `reset_mask`."""
        options = dict(options or {})
        chosen = np.asarray(options.pop("reset_mask", np.ones(self.num_envs)), np.bool_)
        seeds = range(seed, seed + self.num_envs) if isinstance(seed, int) else seed
        seeds = [None] * self.num_envs if seeds is None else seeds
        if len(seeds) != self.num_envs or chosen.shape != (self.num_envs,):
            raise InputError(
                f"seeds and reset_mask need an entry for each of {self.num_envs} games"
            )
        for g, own in enumerate(seeds):
            if chosen[g] and own is not None:
                self._randoms[g] = seeding.np_random(own)[0]
        self._begin(chosen, options)
        return self._observations(), self._infos(np.zeros(self.num_envs, np.bool_))

    def step(self, actions: Any) -> tuple[Observation, Any, Flags, Flags, dict[str, Any]]:
        given = np.asarray(actions)
        actions = given.astype(np.int64)
        inside = (actions >= 0) & (actions <= self._rules.max_candidates)
        if actions.shape != (self.num_envs,) or not inside.all():
            raise InputError(f"the actions {given} are outside {self.action_space}")
        resetting = self._over & (self._mode is AutoresetMode.NEXT_STEP)
        masked = (actions > self._counts()) & ~resetting
        actions[masked | resetting] = 0
        rewards = np.concatenate(self._each(lambda batch, games: batch.step(actions[games])))
        ended = (self._counts() == 0) & ~resetting
        self._over, final = ended.copy(), {}
        if self._mode is AutoresetMode.SAME_STEP and ended.any():
            final, resetting = self._final(ended, masked), ended
        self._begin(resetting, {})
        infos = self._infos(masked & ~resetting) | final
        return self._observations(), rewards, ended, np.zeros_like(ended), infos

    def render(self) -> Any:
        states = (state for batch in self._batches for state in batch.offers.states())
        return tuple(map(render_text, states)) if self.render_mode else None

    def action_masks(self) -> NDArray[np.int8]:
        """[games, actions]"""
        return (np.arange(1 + self._rules.max_candidates) <= self._counts()[:, None]).view(np.int8)

    def action_rewards(self) -> NDArray[np.float64]:
        """[games, actions]: 0 for pass and for masked ones. It reads the gold."""
        rewards = np.concatenate(self._each(lambda batch, _: batch.action_rewards()))
        return np.pad(rewards, ((0, 0), (0, 1 + self._rules.max_candidates - rewards.shape[1])))

    def close_extras(self, **_: Any) -> None:
        if self._pool:
            self._pool.shutdown()

    def _lay_out(self, extras: Sequence[Deal], boards: Ints) -> None:
        """Start all games afresh, on the documents' own boards and any that options describe."""
        self.documents = (*self._dealer.documents, *(deal.document for deal in extras))
        self._place = {id(d): i for i, d in enumerate(self._dealer.documents)}
        laid = Boards([*self._own, *(Board.of(*deal) for deal in extras)])
        new = partial(Episodes, self.documents, laid, self._rules)
        self._batches = [new(boards[games], *self._scoring) for games in self._shares]
        self._over[:] = False

    def _begin(self, chosen: Flags, options: dict[str, Any]) -> None:
        if not (games := np.flatnonzero(chosen)).size:
            return
        documents = [self._dealer.choose(self._randoms[g], options) for g in games]
        given = options.get("mentions"), options.get("links")
        if given[0] is None and given[1] is None and id(documents[0]) in self._place:
            boards, self._over[games] = np.zeros(self.num_envs, np.int64), False
            boards[games] = [self._place[id(document)] for document in documents]
            for batch, share in zip(self._batches, self._shares, strict=True):
                batch._restart(np.flatnonzero(chosen[share]), boards[share][chosen[share]])
        elif chosen.all():
            new = list({id(document): document for document in documents}.values())
            places = {id(document): len(self._own) + i for i, document in enumerate(new)}
            boards = np.array([places[id(document)] for document in documents])
            self._lay_out([self._dealer.deal(document, *given) for document in new], boards)
        else:
            raise InputError("a new document, mentions or links cannot go with a reset_mask")

    def _each(self, work: Callable[[Episodes, Ints], Result]) -> list[Result]:
        return list((self._pool.map if self._pool else map)(work, self._batches, self._shares))

    def _counts(self) -> Ints:
        return np.concatenate([batch.offers.counts for batch in self._batches])

    def _observations(self) -> Observation:
        first, *others = parts = self._each(lambda b, _: observe(b.offers, self._features))
        return {key: np.concatenate([p[key] for p in parts]) for key in first} if others else first

    def _infos(self, masked: Flags) -> dict[str, Any]:
        infos = {
            "document": np.concatenate([batch.offers.documents for batch in self._batches]),
            "score": np.concatenate([batch.scores for batch in self._batches]),
            "action_mask": self.action_masks(),
            "masked_action": masked,
        }
        return infos | {f"_{key}": np.ones(self.num_envs, np.bool_) for key in infos}

    def _final(self, ended: Flags, masked: Flags) -> dict[str, Any]:
        """What the games that are about to begin anew showed at their end."""
        last = np.full(self.num_envs, None, object)
        for batch, share in zip(self._batches, self._shares, strict=True):
            for row in np.flatnonzero(ended[share]).tolist():
                seen = observe(batch.offers[row : row + 1], self._features)
                last[share[row]] = {key: rows[0] for key, rows in seen.items()}
        infos = {k: ended if k.startswith("_") else v for k, v in self._infos(masked).items()}
        return {"final_obs": last, "_final_obs": ended, "final_info": infos, "_final_info": ended}
