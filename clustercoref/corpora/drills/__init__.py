"""Short training texts, generated from model-written and model-labelled templates."""

import random
from functools import cache
from itertools import cycle, islice

from clustercoref.corpora.drills.expander import Drill, grammar
from clustercoref.document import Document

# How many texts are drawn from each of the grammar's lists of kinds.
_TRAIN, _OTHERS = {"kinds": 2400, "harder-kinds": 800}, {"kinds": 150, "harder-kinds": 50}


def read_split(scheme: str, split: str, fold: int) -> list[Document]:
    """The texts are the same under either scheme, "ontonotes" or "litbank"."""
    return [labelled[scheme] for labelled in _generate(split)]


@cache
def _generate(split: str) -> list[dict[str, Document]]:
    rng = random.Random(f"drills-{split}")
    texts: list[dict[str, Document]] = []
    for rule, count in (_TRAIN if split == "train" else _OTHERS).items():
        for kind in islice(cycle(grammar()[rule]), count):
            while (drill := Drill(rng, kind)).repeats_a_phrase():
                pass
            texts.append(drill.documents(f"{kind}-{split}-{len(texts)}"))
    return [text for text in texts if text["ontonotes"].clusters]  # others teach no link
