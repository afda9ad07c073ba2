"""`ClusterMerge-v0`: one game as a Gymnasium environment."""

import copy
from typing import Any

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

from clustercoref.corpora import Data
from clustercoref.document import Document
from clustercoref.envs.core.agendas import Rules
from clustercoref.envs.core.boards import Board, Boards, Detector, Linker
from clustercoref.envs.core.checks import whole_number
from clustercoref.envs.core.episodes import Episode, Episodes
from clustercoref.envs.core.observations import Observation, observe, surface_features
from clustercoref.envs.core.offers import Offers
from clustercoref.envs.core.state import Features, State
from clustercoref.envs.gym.rendering import check_render_mode, render_text
from clustercoref.envs.gym.sampling import DocumentSampler, read_options
from clustercoref.envs.gym.spaces import checked_action, spaces_for
from clustercoref.metrics import Metric


class ClusterMergeEnv(gym.Env[Observation, Any]):
    """Coreference resolution as a game of merges. Every mention starts as its own cluster.

    Actions: `Discrete(max_candidates + 1)`. 0 is pass, and k merges the k-th pair of clusters on
    offer. With `drop` there is one more, the last, which takes the step's mention out. A masked
    action is a pass, and sets `info["masked_action"]`.

    Observations: `features`, a row per action with zeros for the masked ones, and `action_mask`.

    Reward: the change in `info["score"]`, the F1 of the metric `reward`. Without `drop` it is the
    change in `info["shaped_score"]`, which takes a mention that the gold lacks for an entity of its
    own. Without gold, all rewards are 0.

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
        features: A callable from a state to one row per action. With `None`, observations have the
            merges' `anaphors` and `antecedents` in place of `features`.
        render_mode: "ansi" makes `render` return the text with its clusters and candidates.
        drop: Whether drop is an action. Every mention then has a step.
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
        features: Features | None = surface_features,
        render_mode: str | None = None,
        drop: bool = False,
    ) -> None:
        self._sampler = DocumentSampler(data, split, fold, mentions, links)
        self.documents, self.render_mode = self._sampler.documents, check_render_mode(render_mode)
        self._rules = Rules(agenda, max_candidates, links_per_mention, drop)
        self._features, self._scoring = features, (reward, singletons)
        # One episode checks the arguments, and shows how wide the features are.
        self._begin(self.documents[0], self._sampler.board(self.documents[0]))
        self.observation_space, self.action_space = spaces_for(observe(self._offers, features))

    @property
    def state(self) -> State:
        return self._episode.state

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Draw a document. Options: `document` (or its id), `mentions`, `links` and `clusters`."""
        super().reset(seed=None if seed is None else whole_number("a seed", seed))
        wanted, *given = read_options(options or {})
        document = self._sampler.document(self._sampler.choose(self.np_random, wanted))
        self._begin(document, self._sampler.board(document, *given))
        return self._seen(masked_action=False)

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        chosen = checked_action(action, self._rules.actions)
        batch = self._episode._batch
        masked = chosen > batch.offers._offered.counts.item(0) and chosen != self.state.drop_action
        reward = batch._take(np.array([0 if masked else chosen], np.int64)).item(0)
        observation, info = self._seen(masked)
        return observation, reward, self._episode.done, False, info

    def render(self) -> Any:
        return render_text(self.state) if self.render_mode == "ansi" else None

    def action_masks(self) -> NDArray[np.int8]:
        mask: NDArray[np.int8] = self._offers._mask(self._rules.actions)[0].view(np.int8)
        return mask

    def action_rewards(self) -> NDArray[np.float64]:
        """The reward of each action: 0 for pass and for masked ones."""
        rewards, own = np.zeros(self._rules.actions), self._episode._batch.action_rewards()[0]
        rewards[: len(own)] = own
        return rewards

    def clone(self) -> "ClusterMergeEnv":
        """An independent copy, for roll-outs and search."""
        twin = copy.copy(self)
        twin._episode = self._episode.clone()
        twin._np_random = copy.deepcopy(self._np_random)
        twin.action_space = copy.deepcopy(self.action_space)
        return twin

    @property
    def _offers(self) -> Offers:
        return self._episode._batch.offers

    def _begin(self, document: Document, board: Board) -> None:
        batch = Episodes([document], Boards([board]), self._rules, [0], *self._scoring)
        self._episode, self._document_id = Episode._of(batch, self._features), document.id

    def _seen(self, masked_action: bool) -> tuple[Observation, dict[str, Any]]:
        seen = {name: rows[0] for name, rows in observe(self._offers, self._features).items()}
        return seen, {
            "document": self._document_id,
            "score": self._episode.true_score,
            "shaped_score": self._episode.score,
            "action_mask": seen["action_mask"].copy(),
            "masked_action": masked_action,
        }
