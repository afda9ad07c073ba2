"""Who and what a text is about."""

from collections import Counter
from typing import NamedTuple

from clustercoref.features.mentions import NAME, NOMINAL, PRONOUN, MentionTraits
from clustercoref.formats.text import Tokenised

_STRAY = 0.01  # of a cluster: so few names among a narrator's pronouns are likely to be mistakes


class Entity(NamedTuple):
    """One cluster of a prediction."""

    cluster: int  # its place in `Prediction.clusters`
    mentions: int
    # Wordings with their counts, the commonest first: its proper names, or else its descriptions,
    # or else its pronouns.
    names: tuple[tuple[str, int], ...]


def main_entities(source: Tokenised) -> list[Entity]:
    _, source = source.cleaned()
    document, found = source.document, []
    kinds = MentionTraits(document, document.mentions).kind.tolist()
    kind_of = dict(zip(document.mentions, kinds, strict=True))
    for number, cluster in enumerate(document.clusters):
        counts = Counter(kind_of[span] for span in cluster)
        kind = next(k for k in (NAME, NOMINAL, PRONOUN) if counts[k] >= _STRAY * len(cluster))
        spans = (source.characters(span) for span in cluster if kind_of[span] == kind)
        names = Counter(" ".join(source.text[start:end].split()) for start, end in spans)
        found.append(Entity(number, len(cluster), tuple(names.most_common())))
    return sorted(found, key=lambda entity: -entity.mentions)
