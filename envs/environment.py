"""The Gymnasium face of an episode."""

import copy
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from clustercoref.corpora import Data, load_corpus
from clustercoref.document import Document, Span
from clustercoref.envs.episode import Detector, Episode, find_mentions
from clustercoref.envs.features import surface_features
from clustercoref.envs.rendering import render_text
from clustercoref.envs.state import Features, Observation, State
from clustercoref.errors import InputError, unknown
from clustercoref.metrics import Metric

Linker = Callable[[Document, tuple[Span, ...]], Iterable[tuple[int, int, float]] | None]
_OPTIONS = ("document", "mentions", "links")
_LARGEST = float(np.finfo(np.float32).max)


class ClusterMergeEnv(gym.Env[Observation, Any]):
    """Coreference resolution as a game of merges. Every mention starts as its own cluster.

    Actions: `Discrete(max_candidates + 1)`. 0 is pass, and k merges the k-th pair of clusters on
    offer. A masked action is a pass, and sets `info["masked_action"]`.

    Observations: `features`, a row per action with zeros for the masked ones, and `action_mask`.

    Reward: the change in the F1 of the metric `reward`, which `info["score"]` follows. A mention
    that the gold lacks counts as an entity of its own. Without gold, all rewards are 0.

    End: the episode terminates when nothing is left to offer, and is never truncated. With fewer
    than two mentions it is a single pass.

    Args:
        data: A corpus's name, a file, a folder or a list of documents.
        split: "train", "dev" or "test" of a named corpus.
        fold: The fold of a named corpus.
        reward: "muc", "b3", "ceafm", "ceafe", "lea", "blanc", "mentions", "conll" or a Metric.
        singletons: Whether the reward's metric should "keep" or "drop" clusters of one mention.
        agenda: "left-to-right", "easy-first" or "best-first".
        max_candidates: The most merges that a step offers.
        links_per_mention: How many of each mention's links "best-first" draws from.
        mentions: A callable from a document, without its clusters, to spans. Gold by default.
        links: A callable from a document and its mentions to links, such as a policy's `prepare`.
        features: A callable from a state to one row per action.
        render_mode: "ansi" makes `render` return the text with its clusters and candidates.
    """

    metadata = {"render_modes": ["ansi"], "render_fps": 1}  # noqa: RUF012

    def __init__(
        self,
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
    ) -> None:
        self.documents = tuple(load_corpus(data, split, fold))
        if not self.documents:
            raise InputError("the environment needs at least one document")
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise unknown("render mode", render_mode, self.metadata["render_modes"])
        self.render_mode, self._max_candidates = render_mode, max_candidates
        self._detector, self._linker = mentions, links
        self._new_episode = partial(
            Episode,
            reward=reward,
            singletons=singletons,
            agenda=agenda,
            max_candidates=max_candidates,
            links_per_mention=links_per_mention,
            features=features,
        )
        # One episode checks the arguments, and shows how wide the features are.
        self._episode = self._start(self.documents[0], None, None)
        shape = self.state.observation["features"].shape
        self.action_space = spaces.Discrete(max_candidates + 1)
        self.observation_space: spaces.Space[Any] = spaces.Dict(
            features=spaces.Box(-_LARGEST, _LARGEST, shape, np.float32),
            action_mask=spaces.MultiBinary(max_candidates + 1),
        )

    @property
    def state(self) -> State:
        return self._episode.state

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Draw a document. Options: `document` (an id or a Document), `mentions` and `links`."""
        super().reset(seed=seed)
        options = options or {}
        for name in options:
            if name not in _OPTIONS:
                raise unknown("option", name, _OPTIONS)
        document = self._choose(options.get("document"))
        self._episode = self._start(document, options.get("mentions"), options.get("links"))
        return self._observation(), self._info(masked_action=False)

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if not 0 <= int(action) <= self._max_candidates:
            raise InputError(f"the action {action} is outside {self.action_space}")
        masked = int(action) > len(self.state.candidates)
        reward = self._episode.step(0 if masked else int(action))
        return self._observation(), reward, self._episode.done, False, self._info(masked)

    def render(self) -> Any:
        return render_text(self.state) if self.render_mode == "ansi" else None

    def action_masks(self) -> NDArray[np.int8]:
        return self.state.observation["action_mask"].copy()

    def action_rewards(self) -> NDArray[np.float64]:
        """The reward of each action: 0 for pass and for masked ones."""
        rewards = np.zeros(len(self.state.observation["action_mask"]))
        rewards[: 1 + len(self.state.candidates)] = self._episode.action_rewards()
        return rewards

    def clone(self) -> "ClusterMergeEnv":
        """An independent copy, for roll-outs and search."""
        twin = copy.copy(self)
        twin._episode = self._episode.clone()
        twin._np_random = copy.deepcopy(self._np_random)
        twin.action_space = copy.deepcopy(self.action_space)
        return twin

    def _choose(self, wanted: Document | str | None) -> Document:
        if wanted is None:
            return self.documents[int(self.np_random.integers(len(self.documents)))]
        if isinstance(wanted, Document):
            return wanted
        for document in self.documents:
            if document.id == wanted:
                return document
        raise unknown("document", wanted, (document.id for document in self.documents))

    def _start(self, document: Document, mentions: Any, links: Any) -> Episode:
        if mentions is None:
            mentions = find_mentions(document, self._detector)
        if links is None and self._linker:
            mentions = tuple(Span(*span) for span in mentions)
            links = self._linker(document.without_clusters(), mentions)
        return self._new_episode(document, mentions, links)

    def _observation(self) -> Observation:
        return {name: array.copy() for name, array in self.state.observation.items()}

    def _info(self, masked_action: bool) -> dict[str, Any]:
        return {
            "document": self.state.document.id,
            "score": self._episode.score,
            "action_mask": self.action_masks(),
            "masked_action": masked_action,
        }
