"""Short training texts, generated from model-written and model-labelled templates."""

import random
from functools import cache
from itertools import cycle, islice

from clustercoref.corpora.synthetic.generator import SyntheticText, grammar
from clustercoref.document import Document

# How many training texts each set draws from the grammar's lists of kinds.
_SETS = {"drills": {"kinds": 2400, "harder-kinds": 800}, "contrasts": {"contrasts": 400}}
_TRAIN_TO_DEV = 16


def read_split(name: str, scheme: str, split: str, fold: int) -> list[Document]:
    """The texts are the same under either scheme, "ontonotes" or "litbank"."""
    return [labelled[scheme] for labelled in _generate(name, split)]


@cache
def _generate(name: str, split: str) -> list[dict[str, Document]]:
    rng = random.Random(f"{name}-{split}")
    texts: list[dict[str, Document]] = []
    for rule, count in _SETS[name].items():
        drawn = count if split == "train" else count // _TRAIN_TO_DEV
        for kind in islice(cycle(grammar()[rule]), drawn):
            while (text := SyntheticText(rng, kind)).repeats_a_phrase():
                pass
            texts.append(text.documents(f"{kind}-{split}-{len(texts)}"))
    return [text for text in texts if text["ontonotes"].clusters]  # others have no coreferent pair
