"""A played episode as plain data, which replays without the policy."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import exp
from typing import Any, NamedTuple

from clustercoref.document import Clusters, Document, Span
from clustercoref.envs.core.agendas import Script
from clustercoref.envs.core.episodes import Episode
from clustercoref.envs.core.members import Cluster
from clustercoref.envs.core.offers import Offers
from clustercoref.envs.core.state import State
from clustercoref.errors import InputError
from clustercoref.metrics import Metric

TIE = 1e-9  # rewards closer than this are equal


class Shares(NamedTuple):
    """What makes up a merge's score. `values`, `other_pairs` and `cluster_features` sum to it."""

    rows: tuple[int, ...]  # the weightiest mentions of the anaphor's cluster
    columns: tuple[int, ...]  # and of the antecedent's
    values: tuple[tuple[float, ...], ...]  # [rows, columns]
    other_pairs: float
    cluster_features: float

    def pairs(self) -> list[tuple[float, int, int]]:
        """Each pair's share and its two mentions, largest first."""
        cells = (
            (value, i, j)
            for i, row in zip(self.rows, self.values, strict=True)
            for j, value in zip(self.columns, row, strict=True)
        )
        return sorted(cells, reverse=True)


class Decision(NamedTuple):
    """One step. Action 0 is pass, and action k merges the clusters of `links[k - 1]`.

    In a game with drop that is the last action, and masked ones have scores and rewards too.
    """

    links: tuple[tuple[int, int], ...]  # (anaphor, antecedent)
    scores: tuple[float, ...]  # the policy's, one per action
    action: int
    rewards: tuple[float, ...]  # one per action, taken or not
    score: float  # the reward's metric after this step
    forced: bool = False
    shares: tuple[Shares, ...] | None = None  # one per link
    mention: int | None = None  # in a game with drop: whose step it is
    drop_action: int | None = None  # where this step offers it
    # In play for the expected reward: the share of the draws in which each action is the best.
    votes: tuple[float, ...] | None = None

    @property
    def actions(self) -> list[int]:
        """Those on offer."""
        return [*range(1 + len(self.links)), *filter(None, [self.drop_action])]

    def link(self, action: int) -> tuple[int, int] | None:
        """The one behind a merge. Pass and drop have none."""
        return self.links[action - 1] if 0 < action <= len(self.links) else None

    @property
    def reward(self) -> float:
        return self.rewards[self.action]

    @property
    def harmful(self) -> bool:
        return self.reward < -TIE

    @property
    def best_action(self) -> int:
        """The action with the highest reward; the one taken, if it is as good."""
        return self.rewards.index(max(self.rewards)) if self.cost > TIE else self.action

    @property
    def cost(self) -> float:
        """The reward that this step gave up."""
        return max(self.rewards) - self.reward

    @property
    def probabilities(self) -> list[float]:
        """The softmax of the scores, or the draws' votes."""
        if self.votes:
            return list(self.votes)
        peak = max(self.scores)
        odds = [exp(score - peak) for score in self.scores]
        total = sum(odds)
        return [odd / total for odd in odds]


class _Candidates(Sequence[tuple[tuple[Cluster, Cluster], ...]]):
    """Each step's are listed when they are asked for: all of a book's would fill the memory."""

    def __init__(self, offers: list[Offers]) -> None:
        self._offers = offers

    def __len__(self) -> int:
        return len(self._offers)

    def __getitem__(self, step: Any) -> Any:
        if isinstance(step, slice):
            return list(_Candidates(self._offers[step]))
        return State(self._offers[step], 0).candidates

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)


@dataclass(frozen=True)
class Trajectory:
    """Step numbers, wherever they are shown or asked for, start at 1."""

    document: Document  # with its gold clusters, if it has any
    mentions: tuple[Span, ...] = field(repr=False)
    steps: tuple[Decision, ...] = field(repr=False)
    first_score: float
    policy: str
    agenda: str
    reward: str
    singletons: str  # of the reward
    corpus_singletons: str = "keep"  # of the CoNLL F1 that `inspect` reports

    @property
    def has_gold(self) -> bool:
        return bool(self.document.clusters)

    @property
    def final_score(self) -> float:
        return self.steps[-1].score if self.steps else self.first_score

    @property
    def candidates(self) -> Sequence[tuple[tuple[Cluster, Cluster], ...]]:
        """For each step, the pairs of clusters that it offered."""
        return self._played[0]

    @property
    def states(self) -> list[State]:
        """The state before each step. Its links have no scores."""
        return [State(offers, 0) for offers in self._played[0]._offers]

    @property
    def drop(self) -> bool:
        """Whether drop was an action of the game."""
        return bool(self.steps) and self.steps[0].mention is not None

    @cached_property
    def clusters(self) -> Clusters:
        """At the end, singletons included."""
        return self._played[1]

    def replay(self, reward: str | Metric | None = None) -> "Trajectory":
        """Take the same actions, and work out every reward afresh, by default with the same metric.

        A metric of your own must be passed again, since only its name is kept.
        """
        reward = reward or self.reward
        episode = self._episode(self.document, reward)
        first_score, steps = episode.score, []
        for step in self._offered_in(episode):
            rewards = tuple(episode.action_rewards())
            episode.step(step.action)
            steps.append(step._replace(rewards=rewards, score=episode.score))
        return replace(self, steps=tuple(steps), first_score=first_score, reward=name_of(reward))

    @cached_property
    def _played(self) -> tuple[_Candidates, Clusters]:
        episode, offers = self._episode(self.document.without_clusters(), "b3"), []
        for step in self._offered_in(episode):
            offers.append(episode.state.offers)
            episode.step(step.action)
        return _Candidates(offers), episode.clusters

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_played"}

    @property
    def _script(self) -> Script:
        return Script([step.links for step in self.steps], [s.mention or 0 for s in self.steps])

    def _offered_in(self, episode: Episode) -> Iterator[Decision]:
        """The steps, each once the episode is seen to offer all of its merges."""
        for number, step in enumerate(self.steps, start=1):
            if episode.state.offers.counts[0] != len(step.links):
                dropped = ", or with a dropped mention" * self.drop
                raise InputError(f"step {number} offers to merge a cluster with itself{dropped}")
            if bool(episode.state.drop_action) != bool(step.drop_action):
                raise InputError(f"step {number} is wrong about whether it offers drop")
            yield step

    def _episode(self, document: Document, reward: str | Metric) -> Episode:
        rules: dict[str, Any] = {"reward": reward, "singletons": self.singletons}
        if self.drop:
            rules |= {"drop": True, "max_candidates": len(self.steps[0].scores) - 2}
        return Episode(document, self.mentions, [], agenda=self._script, **rules)


def name_of(reward: str | Metric) -> str:
    return reward if isinstance(reward, str) else type(reward).__name__
