"""LitBank's coreference layer (Bamman, Lewke and Mansoor 2020; CC BY 4.0) and its ten folds."""

from clustercoref.corpora.sources import Source, read_published
from clustercoref.document import Document
from clustercoref.files import read_text

_TEXTS = Source("litbank", "dbamman/litbank", "3e50db0ffc033d7ccbb94f4d88f6b99210328ed8")
_SPLITS = Source(
    "litbank-splits", "dbamman/lrec2020-coref", "e30de53743d36d1ea2c9e7292c69477fa332713c"
)


def read_split(split: str, fold: int) -> list[Document]:
    ids = read_text(_SPLITS.fetch(f"data/litbank_tenfold_splits/{fold}/{split}.ids")).split()
    files = _TEXTS.fetch_all(f"coref/conll/{name.removesuffix('.tsv')}.conll" for name in ids)
    return read_published(files)
