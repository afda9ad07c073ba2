"""Playing a document and keeping all that explains each decision."""

from collections.abc import Mapping
from functools import partial
from itertools import repeat

import numpy as np

from clustercoref.agents.core.encoding import encode_document
from clustercoref.agents.core.expecting import ExpectedReward, deciding_game
from clustercoref.agents.core.loop import roll_out
from clustercoref.agents.core.model import Mentions, can_drop, evaluating
from clustercoref.agents.core.playthrough import play_through
from clustercoref.agents.core.policy import BatchPolicy
from clustercoref.agents.core.scores import Scores
from clustercoref.agents.core.shares import shares_by_step
from clustercoref.document import Document
from clustercoref.envs import Decision, Episode, Trajectory
from clustercoref.envs.trajectories.trajectory import name_of
from clustercoref.errors import InputError
from clustercoref.metrics import Metric


def record(
    policy: BatchPolicy,
    document: Document,
    *,
    mentions: Mentions = None,
    reward: str | Metric = "b3",
    singletons: str = "keep",
    force: Mapping[int, int] | None = None,
    shares: bool = True,
    sample: int | None = None,
) -> Trajectory:
    """The policy's greedy play. `force` maps step numbers, from 1, to the actions to take there.

    With an `expectation` it is the game for the expected reward, and the scores are those rewards.
    `shares=False` skips the work of explaining each merge's score. With a seed as `sample`, actions
    are drawn from the softmax of the scores. `mentions` is as for `play`.
    """
    forced, random = force or {}, np.random.default_rng(sample)
    drops = can_drop(policy)
    steps: list[Decision] = []
    scores_before: list[float] = []

    def choose(episode: Episode, scores: Scores) -> int:
        number, state = len(steps) + 1, episode.state
        noise = 0 if sample is None else random.gumbel(size=len(scores))
        action = forced.get(number, int((scores + noise).argmax()))
        links, drop = state._ends, state.drop_action
        if action not in (*range(1 + len(links)), drop or 0):
            offered = f"0 to {len(links)}" + (f" and {drop}" if drop else "")
            raise InputError(f"step {number} has actions {offered}, not {action}")
        rewards = tuple(episode.action_rewards())
        scores_before.append(episode.score)
        step = Decision(links, tuple(scores.tolist()), action, rewards, 0, number in forced)
        if isinstance(encoded.policy, ExpectedReward) and sample is None:
            step = step._replace(votes=tuple(encoded.policy.votes(scores).tolist()))
        steps.append(step._replace(mention=state.current, drop_action=drop) if drops else step)
        return action

    with evaluating(policy):
        encoded = deciding_game(encode_document(policy, document, mentions))
        roll = partial(roll_out, [encoded], 1, reward=reward, singletons=singletons)
        played = play_through(roll, choose)
        offers, end = [state.offers for state in played.states], played.episode
        explained = shares_by_step(encoded.policy, encoded.encoded, offers)
        parts = list(explained) if shares else repeat(None)
    if unreached := [number for number in forced if number not in range(1, len(steps) + 1)]:
        raise InputError(f"the episode has steps 1 to {len(steps)}, not {unreached[0]}")
    first, *running = [*scores_before, end.score]
    known = zip(steps, running, parts, strict=False)
    scored = tuple(step._replace(score=score, shares=own) for step, score, own in known)
    names = (type(policy).__name__, encoded.policy.agenda, name_of(reward), singletons)
    trajectory = Trajectory(document, end.state.mentions, scored, first, *names)
    vars(trajectory)["clusters"] = end.clusters  # which spares it a replay
    return trajectory
