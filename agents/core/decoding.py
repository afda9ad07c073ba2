"""Playing many documents for their clusters alone."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from clustercoref.agents.core.beam import beam_search
from clustercoref.agents.core.encoding import EncodedDocument, encode_document
from clustercoref.agents.core.expecting import deciding_game, expectation_of
from clustercoref.agents.core.loop import roll_out
from clustercoref.agents.core.model import Mentions, detector_for, evaluating
from clustercoref.agents.core.passage import Passage
from clustercoref.agents.core.policy import BatchPolicy, can_join
from clustercoref.document import Document, Span
from clustercoref.envs.core.episodes import spans_of
from clustercoref.errors import check_range

# What one batch of documents may hold. An encoding's memory grows with its links.
_MOST_DOCUMENTS, _MOST_LINKS = 64, 500_000


class Resolved(NamedTuple):
    documents: list[Document]
    mentions: list[tuple[Span, ...]]  # that were played, with any that were dropped
    actions: Counter[int]  # how often greedy play took each


def resolve(
    policy: BatchPolicy, document: Document, mentions: Mentions = None, beam: int = 1
) -> Document:
    """The document with the clusters that the policy finds, singletons included.

    `mentions` is as for `play`. Play is greedy, or for the reward that the policy expects if it has
    an `expectation`. With a `beam` above 1, it searches for the likeliest episode instead.
    """
    return resolve_all(policy, [document], mentions, beam, is_corpus=False).documents[0]


def resolve_all(
    policy: BatchPolicy,
    documents: Iterable[Document],
    mentions: Mentions = None,
    beam: int = 1,
    is_corpus: bool = True,
) -> Resolved:
    """The encoder's output for a labelled corpus is cached."""
    check_range("beam", beam, 1, 1024)
    resolved = Resolved([], [], Counter())
    alone = bool(beam > 1 or expectation_of(policy) or not can_join(policy))
    with evaluating(policy):
        for golds, batch in _batches(policy, documents, mentions, alone, is_corpus):
            if beam > 1:
                ends = beam_search(batch[0], beam)
            else:
                played = roll_out([*map(deciding_game, batch)])
                ends = played.episodes.offers
                resolved.actions.update(played.actions[played.live].tolist())
            for gold, state in zip(golds, ends.states(), strict=True):
                # A mention that a detector found must not take its head or parts from the gold.
                text = gold.without_clusters() if detector_for(policy, mentions) else gold
                resolved.documents.append(text.with_clusters(spans_of(state)))
                resolved.mentions.append(state.mentions)
    return resolved


def _batches(
    policy: BatchPolicy,
    documents: Iterable[Document],
    mentions: Mentions,
    alone: bool,
    is_corpus: bool,
) -> Iterator[tuple[list[Document], list[EncodedDocument]]]:
    golds, batch, links = [], [], 0
    for document in documents:
        golds.append(document)
        encoded = encode_document(policy, Passage.of(document) if is_corpus else document, mentions)
        batch.append(encoded._replace(gold=encoded.gold.with_outputs({})))  # only losses read them
        links += len(encoded.board.links.scores)
        if alone or len(golds) == _MOST_DOCUMENTS or links >= _MOST_LINKS:
            yield golds, batch
            golds, batch, links = [], [], 0
    if golds:
        yield golds, batch
