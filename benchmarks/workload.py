"""What the groups work on, and how much of it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import cycle, islice

from clustercoref import Document, Span, load_corpus


@dataclass(frozen=True)
class Workload:
    corpus: str
    agent: str = "literary"  # it gives the games their features
    resolver: str = "general"
    settings: dict[str, object] = field(default_factory=dict)  # laid over each preset
    games: int = 256
    steps: int = 300
    text_tokens: int = 5_000
    texts: int = 200
    book_tokens: int = 100_000
    novel: tuple[str, str] = ("fr-litbank", "Manon_Lescaut")  # a corpus, and a test document of it

    def documents(self, *splits: str) -> list[Document]:
        return [document for split in splits for document in load_corpus(self.corpus, split)]

    def book(self, tokens: int) -> Document:
        """The first training documents, as many as it takes to reach this length."""
        chapters, documents = list[Document](), cycle(self.documents("train"))
        while sum(len(chapter.tokens) for chapter in chapters) < tokens:
            chapters.append(next(documents))
        return joined(chapters)

    def text(self, tokens: int) -> str:
        return " ".join(self.book(tokens).tokens[:tokens])

    def short_texts(self) -> list[str]:
        """Of one, two and three sentences in turn, from the start of the training documents."""
        sentences = cycle(d.text(span) for d in self.documents("train") for span in d.sentences)
        return [" ".join(islice(sentences, i % 3 + 1)) for i in range(self.texts)]


def joined(documents: Iterable[Document]) -> Document:
    """One text, in which each document keeps its own gold entities."""
    tokens: list[str] = []
    sentences: list[Span] = []
    clusters: list[tuple[Span, ...]] = []

    def shifted(spans: Iterable[Span]) -> tuple[Span, ...]:
        return tuple(Span(start + len(tokens), end + len(tokens)) for start, end in spans)

    for document in documents:
        sentences += shifted(document.sentences)
        clusters += map(shifted, document.clusters)
        tokens += document.tokens
    return Document("book", tuple(tokens), tuple(sentences), tuple(clusters))
