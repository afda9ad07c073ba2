"""Short training texts, generated from model-written and model-labelled templates."""

import random
from functools import cache

from clustercoref.corpora.drills.expander import Drill, grammar
from clustercoref.document import Document

_SIZES = {"train": 2400, "dev": 150, "test": 150}


def read_split(scheme: str, split: str, fold: int = 0) -> list[Document]:
    """The texts are the same under either scheme, "ontonotes" or "litbank"."""
    return [labelled[scheme] for labelled in _generate(split)]


@cache
def _generate(split: str) -> list[dict[str, Document]]:
    rng, kinds = random.Random(f"drills-{split}"), grammar()["kinds"]
    texts: list[dict[str, Document]] = []
    while len(texts) < _SIZES[split]:
        kind = kinds[len(texts) % len(kinds)]
        drill = Drill(rng, kind)
        if not drill.repeats_a_phrase():
            texts.append(drill.documents(f"{kind}-{split}-{len(texts)}"))
    return [text for text in texts if text["ontonotes"].clusters]  # others teach no link
