"""Which library finds GUM's sentences best? Each is given the paragraphs of the dev set.

pip install blingfire nupunkt pysbd yasbd-lib
python studies/sentences.py
"""

import re
from collections.abc import Iterable

import blingfire
import nupunkt
import pysbd
import sentencex
import yasbd
from icu4py.breakers import SentenceBreaker

from clustercoref import load_corpus
from clustercoref.formats.text import tokenise


def ours(text: str) -> list[str]:
    source = tokenise(text)
    return [text[slice(*source.characters(span))] for span in source.document.sentences]


SPLITTERS = {
    "pySBD": pysbd.Segmenter().segment,
    "NUPunkt": nupunkt.sentences,
    "ICU": lambda text: SentenceBreaker(text, "en@ss=standard"),
    "yasbd": yasbd.BoundaryDetector(lang="en").segment,
    "sentencex": lambda text: sentencex.segment("en", text),
    "Bling Fire": lambda text: blingfire.text_to_sentences(text).split("\n"),
    "clustercoref": ours,
}


def inner_starts(text: str, sentences: Iterable[str]) -> set[int]:
    """Counted without spaces, which some libraries change."""
    text, starts, done = "".join(text.split()), set(), 0
    for sentence in ("".join(sentence.split()) for sentence in sentences):
        done = max(text.find(sentence, done), done)  # `ours` leaves citation marks out
        starts.add(done)
        done += len(sentence)
    return starts - {0, len(text)}


if __name__ == "__main__":
    paragraphs = [
        sentences
        for document in load_corpus("ontogum", "dev")
        for paragraph in re.split(r"^# newpar$", document.conllu, flags=re.MULTILINE)
        if (sentences := re.findall(r"^# text = (.*)", paragraph, re.MULTILINE))
    ]
    print("| splitter | false | missed | F1 |\n|---|---:|---:|---:|")
    for name, split in SPLITTERS.items():
        right = false = missed = 0
        for sentences in paragraphs:
            text = " ".join(sentences)
            gold, found = inner_starts(text, sentences), inner_starts(text, split(text))
            right += len(gold & found)
            false += len(found - gold)
            missed += len(gold - found)
        print(f"| {name} | {false} | {missed} | {200 * right / (2 * right + false + missed):.1f} |")
    print(f"\n{right + missed} boundaries inside paragraphs")
