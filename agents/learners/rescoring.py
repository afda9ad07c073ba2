"""Play runs without gradients, so a learner has the policy score its steps again."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from torch import Tensor, nn

from clustercoref.agents.core.encoding import encoding_of
from clustercoref.agents.core.memory import Carrier
from clustercoref.agents.core.passage import Passage
from clustercoref.agents.core.playthrough import PlayedState
from clustercoref.agents.core.policy import BatchPolicy
from clustercoref.agents.core.replay import replayed_scores
from clustercoref.agents.core.rollouts import Rollouts
from clustercoref.agents.networks.pair_vectors import tensor_like
from clustercoref.envs import Offers, State
from clustercoref.errors import InputError

MASKED = -1e9  # finite, so that a masked action's probability times its log is 0 and not NaN


def rescore(played: Rollouts, encode_again: bool = False) -> Tensor:
    """The scores of all `played.offers`, with gradients: [rows, actions], -1e9 where masked.

    After a step of the optimiser the old encoding is spent, so pass `encode_again`.
    """
    policy, encodings = played.documents[0].policy, None
    if encode_again:
        encodings = [encoding_of(policy, d.gold, d.board.mentions) for d in played.documents]
    return masked(policy, replayed_scores(played, encodings), played.offers)


def score_matrix(
    policy: BatchPolicy, states: Sequence[State], encode_again: bool = False
) -> Tensor:
    """The same for the states of `play`, with as many columns as the widest of them needs.

    Any policy can score them. One that did not play them encodes their document itself.
    """
    rows: list[Tensor] = []
    for _, run in groupby(states, key=lambda state: (state.offers._games, state.offers._board(0))):
        first, *_ = same = list(run)
        offers = Offers._joined([state.offers for state in same])
        text = first._text if isinstance(first, PlayedState) else first.document
        if isinstance(first, PlayedState) and first._encoded_by is policy and not encode_again:
            encoded = first._encoded
        else:
            encoded = encoding_of(policy, text, first.mentions)
        carrier = Carrier(policy, encoded)
        carrier.add_document(offers, 0, encoded, Passage.of(text))
        if carrier.has_entities:
            offers = replace(offers, _carrier=carrier)
        scores = masked(policy, policy.scores(encoded, offers), offers)
        rows += [row[: offers._listed(k)] for k, row in enumerate(scores)]
    return nn.utils.rnn.pad_sequence(rows, True, padding_value=MASKED)


def masked(policy: BatchPolicy, scores: object, offers: Offers) -> Tensor:
    name, mask = type(policy).__name__, offers.action_mask
    if not isinstance(scores, Tensor):
        raise InputError(f"{name} is trainable, so its scores must be a tensor")
    if scores.shape != mask.shape:
        raise InputError(f"{name}.scores gave the shape {tuple(scores.shape)}, not {mask.shape}")
    return scores.clamp(min=MASKED).masked_fill(tensor_like(scores, ~mask), MASKED)
