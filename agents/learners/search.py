"""Learning to search, as in Clark and Manning (ACL 2016) after Daumé, Langford and Marcu (2009)."""

from collections.abc import Callable, Iterator, Sequence
from typing import Literal

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from clustercoref.agents.core.oracle import oracle_scores
from clustercoref.agents.core.policy import BatchPolicy
from clustercoref.agents.core.scores import Scores
from clustercoref.agents.learners.base import JointLearner, Update
from clustercoref.agents.learners.lesson import Lesson, roll_out_all
from clustercoref.agents.learners.rescoring import MASKED, rescore
from clustercoref.agents.learners.terms import (
    TIE,
    episode_logs,
    like,
    supervised_loss,
)
from clustercoref.envs import Episodes, Offers
from clustercoref.envs.core.dynamics import Ints
from clustercoref.errors import check_range, unknown

Advisor = Callable[[Offers], Scores]


class LearningToSearch(JointLearner):
    """Follows the policy, costs every action at each state, and moves towards the cheap ones.

    An action's cost is the reward that it gives up, times the document's mentions. Under
    "easy-first" and "best-first" a right merge costs nothing, as the others can still follow.

    Args:
        loss: "margin" is the softmax-margin loss (Gimpel and Smith 2010); "expected-cost" is the
            paper's.
        cost_scale: Multiplies the costs.
        oracle_decay: Each roll-in step follows the oracle with probability oracle_decay^epoch ...
        oracle_epochs: ... in this many first epochs.
        rollout_steps: How far the oracle plays on after each action. 0 costs the one step alone.
        state_share: The share of states that are costed and learned from.
        supervised_weight: The weight of the policy's own `loss`, where it has one.
        temperature: Above 0, the roll-in samples at this temperature. It then makes more
            mistakes, as on new text.
    """

    def __init__(
        self,
        loss: Literal["margin", "expected-cost"] = "margin",
        cost_scale: float = 1.0,
        oracle_decay: float = 0.8,
        oracle_epochs: int = 0,
        rollout_steps: int = 0,
        state_share: float = 1.0,
        supervised_weight: float = 1.0,
        temperature: float = 0.0,
    ) -> None:
        super().__init__()
        check_range("state_share", state_share, 0.001, 1)
        check_range("rollout_steps", rollout_steps, 0)
        check_range("cost_scale", cost_scale, 0)
        check_range("oracle_decay", oracle_decay, 0, 1)
        check_range("supervised_weight", supervised_weight, 0)
        check_range("temperature", temperature, 0)
        losses = {"margin": margin_loss, "expected-cost": expected_cost}
        if loss not in losses:
            raise unknown("loss", loss, losses)
        self.loss = losses[loss]
        self.cost_scale, self.supervised_weight = cost_scale, supervised_weight
        self.oracle_decay, self.oracle_epochs = oracle_decay, oracle_epochs
        self.rollout_steps, self.state_share = rollout_steps, state_share
        self.temperature = temperature

    def _updates(self, policy: BatchPolicy, lessons: Sequence[Lesson]) -> Iterator[Update]:
        oracle = oracle_scores([lesson.document for lesson in lessons])
        epoch, random = lessons[0].epoch, lessons[0].random
        oracle_share = self.oracle_decay**epoch if epoch < self.oracle_epochs else 0
        costed: list[NDArray[np.bool_]] = []
        values: list[Scores] = []

        def value(games: Episodes) -> None:
            costed.append((random.random(len(games)) < self.state_share) & ~games.offers.done)
            values.append(action_values(games, costed[-1], oracle, self.rollout_steps))

        def roll_in(offers: Offers, scores: Scores) -> Ints:
            if self.temperature:
                scores = scores + self.temperature * random.gumbel(size=scores.shape)
            actions: Ints = (oracle(offers) if random.random() < oracle_share else scores).argmax(1)
            return actions

        played = roll_out_all(policy, lessons, 1, roll_in, value)
        if np.any(costed):
            rows, games = np.array(costed)[played.live], np.nonzero(costed)[1]
            costs = action_costs(np.concatenate(values), played.offers[rows], oracle, policy.agenda)
            scores = rescore(played)[torch.tensor(rows)]  # [states, actions]
            costs *= played.mentions[games, None]
            loss = self.loss(scores, like(scores, costs), self.cost_scale)
            loss = loss + supervised_loss(policy, lessons, self.supervised_weight)
            yield Update(loss, episode_logs(played, scores))


def action_values(
    games: Episodes, chosen: NDArray[np.bool_], oracle: Advisor, rollout_steps: int
) -> Scores:
    """In the chosen games: each action's reward, with what the oracle earns in the steps after."""
    if not (rollout_steps and chosen.any()):
        return games.action_rewards()[chosen]
    mask = games.offers.action_mask[chosen]
    futures = games.select(np.flatnonzero(chosen).repeat(mask.shape[1]))
    futures.step((np.arange(mask.shape[1]) * mask).ravel())
    for _ in range(rollout_steps):
        if not futures.offers.done.all():
            futures.step(oracle(futures.offers).argmax(axis=1))
    return futures.scores.reshape(mask.shape) - games.scores[chosen, None]


def action_costs(values: Scores, offers: Offers, oracle: Advisor, agenda: str) -> Scores:
    """What each action gives up. Masked ones have the value of pass."""
    costs: Scores = values.max(axis=1, keepdims=True) - values
    if agenda != "left-to-right":
        share = oracle(offers)  # of a merge's pairs that corefer
        costs[(share == 1) | ((share > 0.5) & (values > values[:, :1]))] = 0
    return costs


def margin_loss(scores: Tensor, costs: Tensor, scale: float) -> Tensor:
    best = scores.masked_fill(costs > TIE, MASKED)
    return ((scores + scale * costs).logsumexp(1) - best.logsumexp(1)).mean()


def expected_cost(scores: Tensor, costs: Tensor, scale: float) -> Tensor:
    return (scores.softmax(1) * scale * costs).sum(1).mean()
