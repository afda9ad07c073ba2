"""`ClusterMerge-v0`: one game as a Gymnasium environment."""

import copy
from functools import partial
from typing import Any

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

from clustercoref.corpora import Data
from clustercoref.envs.core.boards import Detector
from clustercoref.envs.core.episodes import Episode
from clustercoref.envs.core.observing import Observation, observe, surface_features
from clustercoref.envs.core.state import Features, State
from clustercoref.envs.gym.rendering import check_render_mode, render_text
from clustercoref.envs.gym.sampling import Dealer, Linker, spaces_for
from clustercoref.errors import InputError
from clustercoref.metrics import Metric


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
        self._dealer = Dealer(data, split, fold, mentions, links)
        self.documents, self.render_mode = self._dealer.documents, check_render_mode(render_mode)
        self._max_candidates, self._features = max_candidates, features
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
        self._episode = self._new_episode(*self._dealer.deal(self.documents[0]))
        self.observation_space, self.action_space = spaces_for(self._seen(False)[0]["features"])

    @property
    def state(self) -> State:
        return self._episode.state

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Draw a document. Options: `document` (an id or a Document), `mentions` and `links`."""
        super().reset(seed=seed)
        self._episode = self._new_episode(*self._dealer.draw(self.np_random, options or {}))
        return self._seen(masked_action=False)

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if not 0 <= (chosen := int(action)) <= self._max_candidates:
            raise InputError(f"the action {action} is outside {self.action_space}")
        masked = chosen > self._episode._merges
        reward = self._episode.step(0 if masked else chosen)
        observation, info = self._seen(masked)
        return observation, reward, self._episode.done, False, info

    def render(self) -> Any:
        return render_text(self.state) if self.render_mode == "ansi" else None

    def action_masks(self) -> NDArray[np.int8]:
        mask = np.zeros(1 + self._max_candidates, np.int8)
        mask[: 1 + self._episode._merges] = 1
        return mask

    def action_rewards(self) -> NDArray[np.float64]:
        """The reward of each action: 0 for pass and for masked ones."""
        rewards = np.zeros(1 + self._max_candidates)
        rewards[: 1 + self._episode._merges] = self._episode.action_rewards()
        return rewards

    def clone(self) -> "ClusterMergeEnv":
        """An independent copy, for roll-outs and search."""
        twin = copy.copy(self)
        twin._episode = self._episode.clone()
        twin._np_random = copy.deepcopy(self._np_random)
        twin.action_space = copy.deepcopy(self.action_space)
        return twin

    def _seen(self, masked_action: bool) -> tuple[Observation, dict[str, Any]]:
        batch = self._episode._batch
        rows = observe(batch.offers, self._features)
        mask = rows["action_mask"][0]
        return {"features": rows["features"][0], "action_mask": mask}, {
            "document": batch._documents[0].id,
            "score": self._episode.score,
            "action_mask": mask.copy(),
            "masked_action": masked_action,
        }
