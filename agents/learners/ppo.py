"""Proximal policy optimisation (Schulman et al. 2017), with generalised advantage estimation
(Schulman et al. 2016)."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from scipy.special import entr
from torch import Tensor, nn

from clustercoref.agents.core.policy import BatchPolicy
from clustercoref.agents.core.replay import replayed_scores
from clustercoref.agents.core.rollouts import Rollouts
from clustercoref.agents.core.scores import Scores
from clustercoref.agents.learners.base import JointLearner, Update, mean_update
from clustercoref.agents.learners.group import by_step, group_advantages
from clustercoref.agents.learners.lesson import Lesson
from clustercoref.agents.learners.rescoring import masked
from clustercoref.agents.learners.terms import (
    behaviour,
    discounted,
    entropy,
    episode_logs,
    like,
    log_probabilities,
    supervised_loss,
)
from clustercoref.envs import CLUSTER_FEATURE_NAMES
from clustercoref.errors import check_range


class _Experience(NamedTuple):
    """One document's games. The tensors have a row for each of `played.offers`."""

    lesson: Lesson
    played: Rollouts
    seed: int  # of the dropout
    old: Tensor  # the log-probabilities of the actions, before any step
    seen: Tensor  # by the value head
    advantages: Tensor
    returns: Tensor


class PPO(JointLearner):
    """Samples games of several documents, then takes clipped steps on minibatches of them.

    The value head belongs to the learner and reads the state, so it serves any policy. Rewards
    are multiplied by the document's mentions, and advantages are normalised: among a document's
    games at each step, if there are several, and then over the batch.

    Args:
        gamma: The discount of later rewards.
        gae_lambda: 0 trusts the value head after one step; 1 uses the whole return.
        clip: How far an action's probability ratio may leave 1 before its gradient stops.
        passes: How often each game is learned from.
        value_weight: The weight of the value head's squared error.
        entropy_weight: The weight of the bonus for an undecided policy.
        supervised_weight: The weight of the policy's own `loss`, where it has one.
        games: How many games of each document are played.
        minibatches: How many steps a pass takes. Each has whole documents.
        max_kl: A batch is left once the policy has moved this far from the one that played it.
    """

    documents_per_update = 4

    def __init__(
        self,
        gamma: float = 0.5,
        gae_lambda: float = 0.9,
        clip: float = 0.2,
        passes: int = 2,
        value_weight: float = 0.5,
        entropy_weight: float = 0.01,
        supervised_weight: float = 1.0,
        games: int = 8,
        minibatches: int = 4,
        max_kl: float = 0.05,
    ) -> None:
        super().__init__()
        check_range("gamma", gamma, 0, 1)
        check_range("gae_lambda", gae_lambda, 0, 1)
        check_range("clip", clip, 1e-6)
        for name, count in {"passes": passes, "games": games, "minibatches": minibatches}.items():
            check_range(name, count, 1, 4096)
        check_range("value_weight", value_weight, 0)
        check_range("entropy_weight", entropy_weight, 0)
        check_range("supervised_weight", supervised_weight, 0)
        check_range("max_kl", max_kl, 1e-6)
        self.gamma, self.gae_lambda, self.clip, self.passes = gamma, gae_lambda, clip, passes
        self.value_weight, self.entropy_weight = value_weight, entropy_weight
        self.supervised_weight = supervised_weight
        self.games, self.minibatches, self.max_kl = games, minibatches, max_kl
        seen = len(CLUSTER_FEATURE_NAMES) + 3
        self.value = nn.Sequential(nn.Linear(seen, 32), nn.Tanh(), nn.Linear(32, 1))

    def _takes_several(self, policy: BatchPolicy) -> bool:
        return True  # it plays them one by one

    def _updates(self, policy: BatchPolicy, lessons: Sequence[Lesson]) -> Iterator[Update]:
        with torch.no_grad():
            batch = list(filter(None, (self._collect(policy, lesson) for lesson in lessons)))
        if not batch:
            return
        every = torch.cat([part.advantages for part in batch])
        mean, spread = every.mean() * (len(every) > 1), every.std(correction=0) or 1
        batch = [part._replace(advantages=(part.advantages - mean) / spread) for part in batch]
        for _ in range(self.passes):
            order = lessons[0].random.permutation(len(batch))
            for chosen in np.array_split(order, min(self.minibatches, len(batch))):
                update = mean_update([self._update(policy, batch[i]) for i in chosen])
                if (update.logs or {})["kl"] > self.max_kl:
                    return
                yield update

    def _collect(self, policy: BatchPolicy, lesson: Lesson) -> _Experience | None:
        # Play and every pass draw the same dropout, or the ratios would measure noise, and actions
        # would be blamed on a policy that did not take them.
        torch.manual_seed(seed := int(lesson.random.integers(2**32)))
        played = lesson.roll_out(policy, self.games)
        if not played.moves:
            return None
        # Dropout that play draws step by step cannot be repeated by a batch, so one gives these.
        old = log_probabilities(_rescored(policy, lesson, played, seed), played)
        seen, values = like(old, _summaries(played)), np.zeros(played.live.shape)
        values[played.live] = self.value(seen)[:, 0].tolist()
        rewards = played.rewards * played.mentions
        gains = advantages(rewards, values, self.gamma, self.gae_lambda)
        returns = gains + values
        if self.games > 1:
            gains = by_step(group_advantages(gains, played.live), played.live)
        targets = (like(old, of[played.live]) for of in (gains, returns))
        return _Experience(lesson, played, seed, old, seen, *targets)

    def _update(self, policy: BatchPolicy, part: _Experience) -> Update:
        scores = _rescored(policy, part.lesson, part.played, part.seed)  # [rows, actions]
        log_ratios = log_probabilities(scores, part.played) - part.old
        errors = self.value(part.seen)[:, 0] - part.returns
        loss = clipped_loss(log_ratios.exp(), part.advantages, self.clip)
        loss = loss + self.value_weight * errors.square().mean()
        loss = loss - self.entropy_weight * entropy(scores)
        loss = loss + supervised_loss(policy, [part.lesson], self.supervised_weight)
        figures = {
            "value_loss": errors.square().mean(),
            "explained_variance": 1 - errors.var(False) / part.returns.var(False).clamp(min=1e-12),
            "kl": (log_ratios.expm1() - log_ratios).mean(),
            "clip_share": (log_ratios.expm1().abs() > self.clip).float().mean(),
        }
        logs = {name: figure.item() for name, figure in figures.items()}
        return Update(loss, episode_logs(part.played, scores) | logs)


def _rescored(policy: BatchPolicy, lesson: Lesson, played: Rollouts, seed: int) -> Tensor:
    """`rescore` from a new encoding, which the supervised losses then share."""
    torch.manual_seed(seed)
    encoded = lesson.encode(policy, played.documents[0].board.mentions).encoded
    return masked(policy, replayed_scores(played, [encoded]), played.offers)


def advantages(rewards: Scores, values: Scores, gamma: float, gae_lambda: float) -> Scores:
    """Steps are the first axis. After a game's end, its rewards and values are 0."""
    next_values = np.concatenate([values[1:], 0 * values[:1]])
    return discounted(rewards + gamma * next_values - values, gamma * gae_lambda)


def clipped_loss(ratios: Tensor, gains: Tensor, clip: float) -> Tensor:
    return -torch.minimum(ratios * gains, ratios.clamp(1 - clip, 1 + clip) * gains).mean()


def _summaries(played: Rollouts) -> Scores:
    """What the value head sees: the merge that the policy leans to, and how sure it is."""
    odds, progress = behaviour(played)[played.live], played.live.nonzero()[0] / played.mentions[0]
    merge = np.einsum(
        "rk,rkf->rf", odds[:, 1 : 1 + played.offers.width], played.offers.cluster_features
    )
    return np.column_stack([merge, odds[:, 0], entr(odds).sum(axis=1), progress])
