"""The one loop in which a policy plays, for training, evaluation and inspection."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from clustercoref.agents.core.encoding import EncodedDocument
from clustercoref.agents.core.memory import give_memory, hand_on
from clustercoref.agents.core.model import can_drop, no_gradients
from clustercoref.agents.core.policy import BatchPolicy
from clustercoref.agents.core.rollouts import Move, Rollouts
from clustercoref.agents.core.scores import Scores, scores_of
from clustercoref.envs import Episodes, Games, Offers
from clustercoref.envs.core.agendas import Rules
from clustercoref.envs.core.boards import Boards
from clustercoref.envs.core.dynamics import Ints
from clustercoref.metrics import Metric
from clustercoref.terminal import progress

ChooseActions = Callable[[Offers, Scores], Ints]
Watch = Callable[[Episodes], object]
LONG = 5000  # mentions, from which play shows its progress


def best_actions(offers: Offers, scores: Scores) -> Ints:
    actions: Ints = scores.argmax(axis=1)
    return actions


def sampler(random: np.random.Generator) -> ChooseActions:
    """Draws each action from the softmax of its game's scores."""
    return lambda offers, scores: best_actions(offers, scores + random.gumbel(size=scores.shape))


def roll_out(
    documents: Sequence[EncodedDocument],
    games: int = 1,
    choose: ChooseActions = best_actions,
    watch: Watch | None = None,
    reward: str | Metric = "b3",
    singletons: str = "keep",
) -> Rollouts:
    """Play so many games of each document, without gradients.

    `choose` sees no gold. `watch` does: it gets the episodes before each step.
    """
    episodes, moves = start(documents, games, reward, singletons), []
    policy, encodings = documents[0].policy, [document.encoded for document in documents]
    encoded = joined(policy, encodings)  # with gradients, if a learner will rescore the games
    with no_gradients():
        give_memory(episodes, documents, encoded)
        turns = max(np.count_nonzero(np.diff(d.board.links.anaphors)) for d in documents)
        shown = progress(range(turns), "merging", fewest=LONG)
        while np.count_nonzero((offers := episodes.offers).done) < len(offers):
            next(shown, None)
            scores = scores_of(policy, encoded, offers)
            if watch:
                watch(episodes)
            actions = choose(offers, scores)
            moves.append(Move(offers, scores, actions, episodes.step(actions)))
        hand_on(episodes, documents)
    return Rollouts(documents, moves, episodes, encoded)


def start(
    documents: Sequence[EncodedDocument],
    games: int,
    reward: str | Metric = "b3",
    singletons: str = "keep",
) -> Episodes:
    policy, boards = documents[0].policy, Boards([document.board for document in documents])
    rules = Rules(policy.agenda, policy.max_candidates, policy.links_per_mention, can_drop(policy))
    golds, each = [d.gold.plain for d in documents], np.arange(len(documents)).repeat(games)
    return Episodes(golds, boards, rules, each, reward, singletons)


def game_without_gold(document: EncodedDocument) -> Games:
    """A new game, which carries the policy's memory, to search or to sample from."""
    document = document._replace(gold=document.gold.without_clusters())
    give_memory(episodes := start([document], 1), [document], document.encoded)
    return episodes.offers.fork()


def joined(policy: BatchPolicy, encodings: Sequence[Any]) -> Any:
    return policy.join(encodings) if len(encodings) > 1 else encodings[0]
