"""Where the sentences of a raw text start: by its layout, and between those by sentencex."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import itemgetter

import regex
import sentencex

from clustercoref.document import Span
from clustercoref.features.words import PRONOUNS, TITLES
from clustercoref.formats.cleaning import Cleaned, is_wrapped

_LINE = re.compile(r"[^\n]+")
_PARAGRAPH = re.compile(r"\n\s*\n|[\f\u2029]")
_ITEM = re.compile(r"\s*(?:[-*•]|\d+[.)]|(?:[\w.'’-]+ ){0,2}[\w'’-]+:)\s")  # or a speaker's label
# sentencex would keep a whole speech in one sentence, and the corpora do not.
_HIDDEN = regex.compile(r"""[\s\p{C}"`\p{Pi}\p{Pf}\p{Ps}\p{Pe}]|(?<!\w)'|'(?!\w)""")
_CLOSERS = regex.compile(r"""[\p{Pe}\p{Pf}"']*(?:[“‘«]|\s»)?(?=\s|$)|[\p{Pe}”’"']*""")
_SHORT = r"\b\p{Lu}\p{Ll}{1,6}\."
_SHORT_WORD, _PAIR = regex.compile(_SHORT), regex.compile(rf"({_SHORT})\s(?=({_SHORT}))")
# As in "Irrig. Dist. sued", "Irrig. Dist. No. 7" and "Eq. 3", but not "to Bob. Fig. 2".
_SHORTENED = regex.compile(
    rf"""(?:{_SHORT}\s){{1,5}} {_SHORT} (?=[,;'’]|\s[\p{{Ll}}&(])
       | (?: (?:{_SHORT}\s){{2,5}} {_SHORT}
           | \b(?:Eq[ns]?|Op|Tab|Ch|Sect|Thm|approx)\. ) (?=[ ]\d)""",
    regex.VERBOSE,
)
_WORD = re.compile(r"\w+\.")
_LETTERED = regex.compile(r"\b(\p{Ll}{3,}|Appendix|Figure|Table|Group|Plan)\s(\p{Lu})\b(\.?)")
_TAKE_A_LETTER = frozenset("appendix figure table group plan type vitamin hepatitis".split())
_GOES_ON = regex.compile(rf"[,;:'’]|\s+(?:[\p{{Ll}}\d]|{_SHORT})")
_CAPITAL = regex.compile(r"""\s+["'“‘]?\p{Lu}""")
_OWNS_NO_STOP = regex.compile(r"(?:\p{Lu}|\d+)\.")  # at a sentence's end: "cyclosporin A."


def split(
    source: Cleaned, tokens: Sequence[Span], language: str | None
) -> tuple[list[Span], list[int]]:
    """The tokens, with an abbreviation's stop in its word, and each sentence's first token."""
    text = source.text
    starts = {0, *(gap.end() for gap in _PARAGRAPH.finditer(text)), *_new_lines(source)}
    proposed = {
        start + at
        for start, end in pairwise([*sorted(starts), len(text)])
        for at in _after_stops(text[start:end], language)
    }
    proposed |= _after_letters(text)
    shortened, is_english = _shortened(text), language in (None, "en")
    settled: list[Span] = []
    for start, end in tokens:
        token = text[start:end]
        word = text[slice(*settled[-1])] if settled and settled[-1].end == start else ""
        is_listed = end not in proposed and _SHORT_WORD.fullmatch(word + token)
        if (
            token == "."
            and word
            and (end in shortened or (is_listed and _GOES_ON.match(text, end)))
        ):
            settled[-1] = Span(settled[-1].start, end)
            continue
        settled.append(Span(start, end))
        if end in shortened or not (end in proposed or token == "."):
            continue
        after = _CLOSERS.match(text, end).end()
        i = bisect_left(tokens, after, key=itemgetter(0))
        following = text[slice(*tokens[i])] if i < len(tokens) else ""
        if following[:1].islower() or following in (".", ",", ";", ":"):
            continue
        if _OWNS_NO_STOP.fullmatch(token) and (is_english or token.lower() not in TITLES):
            settled[-1:] = [Span(start, end - 1), Span(end - 1, end)]
        elif token[0].isalpha() and token[-1] == ".":  # an abbreviation that spaCy knows
            if not is_english or token.lower() in TITLES:
                continue
        elif end not in proposed:  # sentencex takes "me.", "ill." and "No." for abbreviations
            is_plain = word.islower() or (is_english and following.lower() in PRONOUNS)
            if not (is_plain and _CAPITAL.match(text, after)):
                continue
        starts.add(after)
    return settled, sorted({bisect_left(settled, at, key=itemgetter(0)) for at in starts})


def _after_stops(block: str, language: str | None) -> Iterator[int]:
    shown = _HIDDEN.sub(" ", block).replace("…", ".")
    for sentence in sentencex.get_sentence_boundaries(language or "en", shown):
        yield sentence["start_index"] + len(sentence["text"].rstrip())


def _after_letters(text: str) -> set[int]:
    """In "cyclosporin A. Mice", the letter is no initial if the text has it without a stop too."""
    found = list(_LETTERED.finditer(text))
    bare = {pair.group(1, 2) for pair in found if not pair[3]}
    return {
        pair.end()
        for pair in found
        if pair[3] and (pair.group(1, 2) in bare or pair[1].lower() in _TAKE_A_LETTER)
    }


def _shortened(text: str) -> set[int]:
    """The ends of abbreviations that their neighbours give away, since no list has them all."""
    rows = (row for row in _SHORTENED.finditer(text) if TITLES.isdisjoint(row[0].lower().split()))
    found = {word.end(): word[0] for row in rows for word in _WORD.finditer(text, *row.span())}
    known = set(found.values())
    return {*found, *(pair.end(1) for pair in _PAIR.finditer(text) if known >= {*pair.groups()})}


def _new_lines(source: Cleaned) -> Iterator[int]:
    """Where a line starts because the writer broke it, and not because the text was wrapped."""
    in_list, opens = False, True  # whether the last line that was meant is an item; and is `above`
    for above, below in pairwise(_LINE.finditer(source.text)):
        start, end = source.to_saved(Span(*above.span()))
        last_row = bisect_left(source.starts, source.saved.rfind("\n", start, end))
        wrapped = is_wrapped(source.text[max(last_row, above.start()) : above.end()], below[0])
        is_item = bool(_ITEM.match(above[0]))
        in_list = is_item if opens else in_list
        listed = (in_list or is_item) and _ITEM.match(below[0])
        is_meant = listed or not (wrapped or below[0].lstrip()[:1].islower())
        if opens := bool(is_meant or below.start() - above.end() > 1):
            yield below.start()
