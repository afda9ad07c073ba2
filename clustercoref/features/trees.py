"""A sentence's constituency tree, from its parse bits."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from clustercoref.document import Document, Span

CLAUSES = frozenset(["S", "SINV", "SQ", "SBARQ", "IP"])  # IP is the Chinese Treebank's


@dataclass(eq=False, repr=False)
class Node:
    """A phrase, or a word with its tag as its label."""

    label: str  # without function tags: NP for NP-SBJ
    start: int
    end: int
    parent: "Node | None" = None
    children: list["Node"] = field(default_factory=list)

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)

    def add(self, label: str, start: int, end: int) -> "Node":
        self.children.append(Node(label, start, end, self))
        return self.children[-1]

    def ancestors(self) -> Iterator["Node"]:
        node = self
        while node.parent:
            yield (node := node.parent)


def parse_tree(document: Document, sentence: Span) -> tuple[Node, list[Node]]:
    """The root and the words. Brackets that do not pair up close at the sentence's end."""
    assert document.parses
    root = node = Node("", *sentence)
    leaves = []
    for i in range(*sentence):
        for label in re.findall(r"\((\w*)", document.parses[i]):
            node = node.add(label, i, sentence.end)
        leaves.append(node.add(document.tags[i] if document.tags else "", i, i + 1))
        for _ in range(document.parses[i].count(")")):
            if node.parent:
                node.end, node = i + 1, node.parent
    return root, leaves
