"""Quotations, and the mention that seems to speak each."""

from bisect import bisect_left
from collections.abc import Sequence

from clustercoref.document import Document, Span
from clustercoref.features.languages import lexicon_of

_CLOSER_OF = {'"': '"', "“": "”", "``": "''", "‘": "’", "'": "'", "«": "»", "「": "」"}
_NEAR = 4  # tokens between a quotation and its verb of speech


def find_quotes(tokens: Sequence[str]) -> list[Span]:
    """The outermost quotations, with their marks."""
    quotes, start, closer = [], 0, ""
    for i, token in enumerate(tokens):
        if token.isalnum():  # most are words
            continue
        before = tokens[i - 1] if i else "."
        after_word = before[-1:].isalnum()
        if token in ("'", "’") and after_word:  # an apostrophe: "the boys ' hats"
            continue
        if closer and token.endswith(closer) and not any(map(str.isalnum, token)):
            quotes.append(Span(start, i + 1))
            closer = ""
        elif not closer and token in _CLOSER_OF and (token != "'" or before in ".,:;!?--"):
            start, closer = i, _CLOSER_OF[token]
    return [*quotes, Span(start, len(tokens))] if closer else quotes


def find_speakers(
    document: Document, quotes: Sequence[Span], mentions: Sequence[Span]
) -> list[int]:
    """For each quotation, the mention beside the nearest verb of speech, or -1."""
    tokens, verbs = document.tokens, lexicon_of(document).speech_verbs
    by_length = sorted(range(len(mentions)), key=lambda i: mentions[i].end - mentions[i].start)
    starting = {mentions[i].start: i for i in by_length}  # the longest wins
    ending = {mentions[i].end: i for i in by_length}
    sentence_starts = [sentence.start for sentence in document.sentences]

    def speaker_among(offsets: range, gap: range) -> int:
        for i in offsets:
            if i in gap and tokens[i].lower() in verbs:
                for found in (ending.get(i), starting.get(i + 1), ending.get(i - 1)):
                    if found is not None and mentions[found].start in gap:
                        return found
        return -1

    speakers: list[int] = []
    for q, (start, end) in enumerate(quotes):
        before = range(quotes[q - 1].end if q else 0, start)
        after = range(end, quotes[q + 1].start if q + 1 < len(quotes) else len(tokens))
        speaker = -1
        if tokens[end - 2] != ".":  # "Come," she said
            speaker = speaker_among(range(end, end + 2 * _NEAR), after)
        if speaker < 0 and start and tokens[start - 1] in (",", ":", ";", "--"):  # she said, "Come"
            sentence_start = sentence_starts[bisect_left(sentence_starts, start) - 1]
            speaker = speaker_among(range(start - 1, sentence_start - 1, -1), before)
        if speaker < 0 and q and speakers[-1] >= 0:  # "Come," she said. "Now."
            interrupted = mentions[speakers[-1]].start in before
            if interrupted and len(before) <= 3 * _NEAR:
                speaker = speakers[-1]
        speakers.append(speaker)
    return speakers
