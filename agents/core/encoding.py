"""From a document to what games are played on: the encoder, the detector, and then the policy."""

from collections.abc import Iterator, Sequence
from itertools import starmap
from typing import TYPE_CHECKING, Any, NamedTuple

from clustercoref.agents.core.model import (
    Mentions,
    can_drop,
    detector_for,
    detector_of,
    in_language_of,
    is_module,
    shown_to,
)
from clustercoref.agents.core.passage import Passage
from clustercoref.agents.detectors.base import MentionDetector
from clustercoref.document import Document, Span, in_text_order
from clustercoref.envs.core.boards import Board, Detector, find_mentions

if TYPE_CHECKING:
    from clustercoref.agents.core.policy import BatchPolicy

_PLAYED = "played"  # among a gold passage's outputs
GIVEN = "given"  # among a text's: whether its mentions are not those of the model's own detector


class EncodedDocument(NamedTuple):
    policy: "BatchPolicy"
    gold: Passage  # for the rewards and the losses alone; it carries every output
    board: Board
    encoded: Any


def encode_document(
    policy: "BatchPolicy", document: Document, mentions: Mentions = None
) -> EncodedDocument:
    """Find the mentions and encode them, in the caller's mode of gradients and dropout."""
    return next(encode_documents(policy, [document], [mentions]))


def encode_documents(
    policy: "BatchPolicy", documents: Sequence[Document], mentions: Sequence[Mentions]
) -> Iterator[EncodedDocument]:
    """As `encode_document` gives each. The encoder runs now, and short ones share its passes."""

    def encode(text: Passage, document: Document, own: Mentions) -> EncodedDocument:
        text = _detected(policy, text, detector := detector_for(policy, own))
        return encode_mentions(policy, document, text, mentions_in(text, document, detector))

    return starmap(encode, zip(_read(policy, documents), documents, mentions, strict=True))


def read_text(policy: "BatchPolicy", document: Document, detector: Detector | None) -> Passage:
    """The document without its gold, and with new outputs of the encoders and the detector."""
    return _detected(policy, _read(policy, [document])[0], detector)


def _read(policy: "BatchPolicy", documents: Sequence[Document]) -> list[Passage]:
    """Clusters may be predictions on private text, so they alone do not make it a corpus."""
    passages = (Passage.of(in_language_of(policy, one), is_corpus=False) for one in documents)
    texts = [passage.without_clusters().with_outputs({}) for passage in passages]
    part: Any
    for part in policy.modules() if is_module(policy) else ():
        if getattr(part, "is_pretrained", False):
            read = iter(part.read_many([text for text in texts if text.tokens]))
            texts = [next(read) if text.tokens else text for text in texts]
    return texts


def _detected(policy: "BatchPolicy", text: Passage, detector: Detector | None) -> Passage:
    text = detector.read(text) if isinstance(detector, MentionDetector) else text
    return text.with_output(GIVEN, not detector or detector is not detector_of(policy))


def mentions_in(text: Passage, gold: Document, detector: Detector | None) -> tuple[Span, ...]:
    if text.piece.mentions is not None:
        return text.piece.mentions
    return find_mentions(text, detector) if detector else gold.mentions


def encode_mentions(
    policy: "BatchPolicy", document: Document, text: Passage, mentions: tuple[Span, ...]
) -> EncodedDocument:
    from clustercoref.agents.core.oracle import Oracle  # it is a policy, which imports this

    text, gold = shown_to(policy, text), Passage.of(shown_to(policy, document), is_corpus=False)
    encoded = policy.encode(gold if isinstance(policy, Oracle) else text, mentions)
    board = Board.of(text.plain, mentions, policy.links_of(encoded))
    if not text.is_whole:
        board = board.resumed(text.piece.anaphors(mentions), text.piece.merged)
    outputs = {**text.outputs, _PLAYED: (policy, mentions, encoded)}
    return EncodedDocument(policy, gold.with_outputs(outputs), board, encoded)


def encoding_of(policy: "BatchPolicy", document: Document, mentions: tuple[Span, ...]) -> Any:
    """The encoding of mentions that are known, under the weights as they are now."""
    given = Passage.of(document).outputs.get(GIVEN)  # if it has been played
    detector = detector_of(policy) if can_drop(policy) and not given else None
    text = read_text(policy, document, detector)
    if detector and given is None:
        text = text.with_output(GIVEN, {*mentions} != {*find_mentions(text, detector)})
    return policy.encode(shown_to(policy, text), mentions)


def handed_encoding(policy: "BatchPolicy", gold: Document) -> tuple[tuple[Span, ...], Any] | None:
    player, mentions, encoded = Passage.of(gold).outputs.get(_PLAYED, (None, (), None))
    return (mentions, encoded) if player is policy else None


def mentions_for_loss(policy: "BatchPolicy", gold: Document) -> tuple[Passage, tuple[Span, ...]]:
    """The text as the policy is shown it, with the gold mentions and those that are found."""
    detector, text = detector_of(policy), Passage.of(gold, is_corpus=False).without_clusters()
    if not text.outputs:
        text = read_text(policy, gold, detector)
    found = mentions_in(text, gold, detector)
    mentions = in_text_order({*gold.mentions, *found}) if text.is_whole else found
    return shown_to(policy, text), mentions
