"""A second look at a first name that stands far from its full name.

A model links "Noah" to "Noah Baker" when its encoder reads both at once, and seldom otherwise. So
it is shown their two sentences side by side, and its answer there is kept.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator
from operator import itemgetter

from clustercoref.agents.resolving.prediction import Prediction
from clustercoref.document import Clusters, Document, Span
from clustercoref.features import words

_FAR = 200  # tokens; a nearer pair was read together
_CONTEXT = 30  # tokens on each side of a name, within its sentence
_LARGE = 20  # mentions; two such clusters are not joined on the word of two sentences
_NO_NAMES = words.TITLES | words.DEFINITE | words.INDEFINITE | set(words.PRONOUNS)


def join_first_names(
    document: Document,
    clusters: Clusters,
    probabilities: dict[Span, float],
    predict: Callable[[Document], Prediction],
) -> Clusters:
    """The probability of each join is added to the others."""
    cluster_of = {span: spans for spans in map(list, clusters) for span in spans}
    for full, short in _candidates(document, clusters):
        if link := _second_look(document, full, short, predict):
            name, probability = link
            ours, theirs = cluster_of[short], cluster_of.get(name, [name])
            if ours is not theirs and min(len(ours), len(theirs)) <= _LARGE:
                probabilities[max(min(ours), min(theirs))] = probability
                ours += theirs
                cluster_of.update(dict.fromkeys(theirs, ours))
    return tuple(tuple(spans) for span, spans in cluster_of.items() if span == spans[0])


def _second_look(
    document: Document, full: Span, short: Span, predict: Callable[[Document], Prediction]
) -> tuple[Span, float] | None:
    """The mention with the full name that the short one joins, and how likely that is."""
    (a, b), (c, d) = _context(document, full), _context(document, short)
    tokens, shift = document.tokens[a:b] + document.tokens[c:d], b - a - c
    sentences = Span(0, b - a), Span(b - a, len(tokens))
    excerpt = Document(document.id, tokens, sentences, language=document.language)
    for cluster in predict(excerpt).clusters:
        found = {mention.tokens: mention.probability for mention in cluster}
        if probability := found.get(Span(short.start + shift, short.end + shift)):
            for start, end in found:
                if start + a <= full.start and full.end <= end + a <= b:
                    return Span(start + a, end + a), probability
    return None


def _candidates(document: Document, clusters: Clusters) -> Iterator[tuple[Span, Span]]:
    """A cluster's first use of a word that only one name begins with, and that name's last use."""
    tokens, places = document.tokens, defaultdict(list)
    may_be_name = [token.istitle() and token.lower() not in _NO_NAMES for token in tokens]
    for start, end in document.sentences:
        for i in range(start, end - 1):
            if may_be_name[i] and may_be_name[i + 1]:
                places[tokens[i]].append(i)
    full_names = {
        word: starts for word, starts in places.items() if len({tokens[i + 1] for i in starts}) == 1
    }
    for spans in clusters:
        inside, seen = {i for span in spans for i in range(*span)}, set()
        for start, end in sorted(spans):
            word = tokens[start]
            is_bare = words.POSSESSIVE_ENDINGS.issuperset(tokens[start + 1 : end])
            if is_bare and word in full_names and word not in seen:
                seen.add(word)
                starts = full_names[word]
                last = bisect_left(starts, start) - 1
                if last >= 0 and start - starts[last] > _FAR and inside.isdisjoint(starts):
                    yield Span(starts[last], starts[last] + 2), Span(start, end)


def _context(document: Document, name: Span) -> Span:
    start, end = document.sentences[bisect_right(document.sentences, name.start, key=itemgetter(1))]
    return Span(max(start, name.start - _CONTEXT), min(end, name.end + _CONTEXT))
