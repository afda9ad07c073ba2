"""OntoGUM (Zhu, Pradhan and Zeldes 2021): GUM (Zeldes 2017) in the OntoNotes scheme."""

import re
from dataclasses import replace

from clustercoref.corpora.sources import Source, read_published
from clustercoref.document import Document
from clustercoref.files import read_text
from clustercoref.formats.trees import parse_bits

_GUM = Source("gum", "amir-zeldes/gum", "72ce5ac14978a324c2fd18d49484e65292cbe316")
# GUM's LICENSE.txt gives these texts under CC BY or CC BY-SA.
_OPEN_GENRES = ("academic", "bio", "court", "interview", "news", "voyage")


def read_split(split: str, fold: int) -> list[Document]:
    return _read([name for name in _names(split) if "_reddit_" not in name])  # these lack the text


def read_open_split(split: str, fold: int) -> list[Document]:
    return _read([name for name in _names(split) if name.split("_")[1] in _OPEN_GENRES])


def _names(split: str) -> list[str]:
    sections = re.split(r"^## (\w+)\s*$", read_text(_GUM.fetch("splits.md")), flags=re.MULTILINE)
    return re.findall(r"GUM_\w+", sections[sections.index(split) + 1])


def _read(names: list[str]) -> list[Document]:
    layers = ("coref/ontogum/conllu/{}.conllu", "const/{}.ptb")
    files = _GUM.fetch_all(layer.format(name) for name in names for layer in layers)
    return [
        replace(document, parses=parse_bits(read_text(trees), document.tokens))
        for document, trees in zip(read_published(files[::2]), files[1::2], strict=True)
    ]
