"""A mention's head word: from a parse where there is one, and by a rule otherwise."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from operator import itemgetter

from clustercoref.document import Document, Span
from clustercoref.features import words
from clustercoref.features.chinese import is_chinese
from clustercoref.features.languages import Lexicon, lexicon_of

# The tags of English, Chinese and Dutch treebanks, and the universal ones.
_NOUN_TAG = re.compile(r"NN|NR|NT|PN|PRP|N\[|N$|VNW|SPEC|NOUN|PROPN|PRON")
_NOUN_PHRASE = re.compile(r"NP|NML|NX|WHNP|MWU")


def head_word(document: Document, mention: Span) -> int:
    """The offset of the mention's head in the document."""
    chinese = is_chinese(document.tokens[mention.start : mention.end])
    if document.parses and document.tags and all(document.parses[mention.start : mention.end]):
        head = _head_by_parse(document.parses, document.tags, mention, chinese)
        if head is not None:
            return head
    if document.dependencies and all(document.dependencies[mention.start : mention.end]):
        head = syntactic_head(document, mention)
        # Universal Dependencies heads a name by its first word; the features expect its last.
        rest = (
            i
            for i in range(head, mention.end)
            if governor_and_relation(document, i) == (head, "flat")
        )
        return max(rest, default=head)
    lexicon = lexicon_of(document)
    if lexicon.before_head is None:
        return _last_noun(document.tokens, mention, lexicon)
    return _first_noun(document.tokens, mention, lexicon.before_head)


def syntactic_head(document: Document, mention: Span) -> int:
    """As CorefUD has it: the word nearest the dependency tree's root, punctuation aside."""
    if not (document.dependencies and all(document.dependencies[mention.start : mention.end])):
        return head_word(document, mention)

    def rank(word: int) -> tuple[bool, int]:
        above, is_punctuation = set(), governor_and_relation(document, word)[1] == "punct"
        while word >= 0 and word not in above:  # a faulty tree may have a cycle
            above.add(word)
            word = governor_and_relation(document, word)[0]
        return is_punctuation, len(above)

    return min(range(*mention), key=rank)


def governor_and_relation(document: Document, word: int) -> tuple[int, str]:
    """The offset of the word's governor, or -1, and their relation without its subtype."""
    assert document.dependencies
    number, relation, *_ = (document.dependencies[word] or "0:").split(":")
    sentence = document.sentences[bisect_right(document.sentences, word, key=itemgetter(1))]
    return sentence.start + int(number) - 1 if int(number) else -1, relation


def _head_by_parse(
    parses: Sequence[str], tags: Sequence[str], mention: Span, chinese: bool
) -> int | None:
    """The last noun among the phrase's own words, or else the head of its first noun phrase.

    Chinese puts all modifiers first, so there it is the last noun phrase.
    """
    phrases = phrases_within(parses, mention)
    while True:
        inner = [(span, label) for span, label in phrases if _is_inside(span, mention)]
        covered = {i for span, _ in inner for i in range(*span)}
        nouns = [i for i in range(*mention) if i not in covered and _NOUN_TAG.match(tags[i])]
        nested = [span for span, label in inner if _NOUN_PHRASE.match(label)]
        if nouns and not (chinese and any(span.start > nouns[-1] for span in nested)):
            return nouns[-1]
        if not nested:
            return None
        mention = min(nested, key=lambda s: (-s.end, s.start) if chinese else (s.start, -s.end))


def _is_inside(inner: Span, outer: Span) -> bool:
    return inner != outer and outer.start <= inner.start and inner.end <= outer.end


def phrases_within(parses: Sequence[str], mention: Span) -> list[tuple[Span, str]]:
    phrases, opened = [], []
    for i in range(*mention):
        opened += [(i, label) for label in re.findall(r"\(([^(*]*)", parses[i])]
        for _ in range(min(parses[i].count(")"), len(opened))):
            start, label = opened.pop()
            phrases.append((Span(start, i + 1), label))
    return phrases


def _last_noun(tokens: Sequence[str], mention: Span, lexicon: Lexicon) -> int:
    """The last word before a preposition, relative pronoun or comma."""
    head = mention.start
    for i in range(mention.start + 1, mention.end):
        word = tokens[i].lower()
        if word in lexicon.after_head and tokens[head].lower() not in lexicon.definite:
            break
        is_ending = word in lexicon.possessive_endings or word in words.CHINESE_ENDINGS
        if not is_ending and any(map(str.isalnum, word)):
            head = i
    return head


def _first_noun(tokens: Sequence[str], mention: Span, before_head: frozenset[str]) -> int:
    """Where adjectives follow their noun. A name that comes straight after it takes its place."""
    content = (i for i in range(*mention) if tokens[i][:1].isalnum())
    head = next((i for i in content if tokens[i].lower() not in before_head), mention.end - 1)
    for i in range(head + 1, mention.end):
        if tokens[i][:1].isupper():
            head = i
        elif not (tokens[head][:1].isupper() and tokens[i].lower() in before_head | {"-"}):
            break
    return head
