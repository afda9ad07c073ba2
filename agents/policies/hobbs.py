"""The naive algorithm of Hobbs, "Resolving Pronoun References" (Lingua 44, 1978)."""

from collections import deque
from collections.abc import Container, Iterator, Sequence
from itertools import islice

import numpy as np

from clustercoref.agents.core.passage import Passage
from clustercoref.agents.core.policy import BatchPolicy
from clustercoref.document import Document, Span
from clustercoref.envs import Link, Offers
from clustercoref.errors import InputError, check_range
from clustercoref.features.heads import head_word
from clustercoref.features.mentions import PRONOUN, mention_traits
from clustercoref.features.trees import CLAUSES, Node, parse_tree
from clustercoref.features.words import UNKNOWN

_NP_OR_S = CLAUSES | {"NP"}
_MODIFIERS = ("PP", "SBAR", "VP", "ADJP", "ADVP", "RRC")


class Hobbs(BatchPolicy[list[Link]]):
    """Joins each third-person pronoun to the first noun phrase that the search proposes, among
    those that are mentions and agree with it. It resolves nothing else.

    Args:
        gender: Whether an antecedent must agree in gender, where both are known.
        number: The same for number.
        person: The same for person.
        max_candidates: How many proposals a step shows. The first is always taken.
    """

    def __init__(
        self, gender: bool = True, number: bool = True, person: bool = True, max_candidates: int = 8
    ) -> None:
        check_range("max_candidates", max_candidates, 1)
        self.gender, self.number, self.person = gender, number, person
        self.max_candidates = max_candidates

    def encode(self, document: Document, mentions: tuple[Span, ...]) -> list[Link]:
        if document.tokens and not document.parses:
            raise InputError(
                f"Hobbs searches constituency trees, and document {document.id!r} has none. "
                "OntoGUM and OntoNotes have them"
            )
        traits = mention_traits(Passage.of(document).plain, mentions)
        switches = {"gender": self.gender, "number": self.number, "person": self.person}
        grammar = [getattr(traits, name).tolist() for name, on in switches.items() if on]
        trees = [parse_tree(document, sentence) for sentence in document.sentences]
        roots, words = [root for root, _ in trees], [word for _, words in trees for word in words]
        pronouns = {
            i: _as_noun_phrase(words[span.start])
            for i, span in enumerate(mentions)
            if traits.kind[i] == PRONOUN
        }
        by_span = {span: i for i, span in enumerate(mentions)}
        # Where a tree and the mentions differ on a phrase's edges, its head decides.
        by_head = {head: i for i, head in reversed(list(enumerate(traits.head.tolist())))}

        def agree(i: int, j: int) -> bool:
            return all(of[i] == of[j] or UNKNOWN in (of[i], of[j]) for of in grammar)

        def antecedents(i: int) -> Iterator[int]:
            seen = {i}
            for node in proposals(pronouns[i], roots[: traits.sentence[i]], document.tokens):
                span = node.span
                j = by_span[span] if span in by_span else by_head.get(head_word(document, span))
                if j is not None and j not in seen and agree(i, j):
                    seen.add(j)
                    yield j

        return [
            Link(i, j, -rank)
            for i in pronouns
            if traits.person[i] == 3
            for rank, j in enumerate(islice(antecedents(i), self.max_candidates))
        ]

    def links_of(self, encoded: list[Link]) -> list[Link]:
        return encoded

    def scores(self, encoded: list[Link], offers: Offers) -> np.ndarray:
        """Where the first proposal is already in the pronoun's cluster, it passes."""
        return np.insert(offers.link_scores, 0, -0.5, axis=1)


def proposals(
    pronoun: Node, earlier_sentences: Sequence[Node], tokens: Sequence[str]
) -> Iterator[Node]:
    """Noun phrases, in the order of the paper's nine steps."""
    path = [pronoun]  # 1: begin at the pronoun's own NP.
    is_first = True
    for x in pronoun.ancestors():
        path.append(x)
        if x.label not in _NP_OR_S:  # 2 and 5: go up to the next NP or S, and call it X.
            continue
        left = (np for np in _noun_phrases(x, path) if np.end <= pronoun.start)
        if is_first:
            # 3: left of the path, any NP with an NP or S between it and X.
            yield from (np for np in left if _np_or_s_above(np) is not x)
        else:
            # 6: X itself, if it is an NP and the path did not come through its N-bar.
            if x.label == "NP" and not _is_in_n_bar(path[-2], tokens):
                yield x
            # 7: left of the path, any NP.
            yield from left
            # 8: under an S, any NP right of the path, but none below an NP or S.
            if x.label in CLAUSES:
                yield from (
                    np for np in _noun_phrases(x, path, _NP_OR_S) if np.start >= pronoun.end
                )
        path, is_first = [x], False  # 9: go on from X.
    # 4: from the highest S, go to the earlier sentences, the latest first.
    for root in reversed(earlier_sentences):
        yield from _noun_phrases(root, [root])


def _noun_phrases(top: Node, path: list[Node], stops: Container[str] = ()) -> Iterator[Node]:
    """Breadth first and left to right, through every branch that leaves the path below `top`."""
    queue = deque(top.children)
    while queue:
        node = queue.popleft()
        if node in path:
            queue += node.children if node is not path[0] else ()
            continue
        if node.label == "NP" and not _is_first_part(node):
            yield node
        if node.label not in stops:
            queue += node.children


def _is_first_part(node: Node) -> bool:
    """Treebanks give "a friend" in "a friend of Al" an NP of its own, which the paper does not."""
    parent = node.parent
    if not parent or parent.label != "NP" or parent.children[0] is not node:
        return False
    return len(parent.children) > 1 and parent.children[1].label in _MODIFIERS


def _np_or_s_above(node: Node) -> Node:
    return next(above for above in node.ancestors() if above.label in _NP_OR_S)


def _is_in_n_bar(child: Node, tokens: Sequence[str]) -> bool:
    """Treebanks seldom mark N-bar. What it would hold is a noun's complement, made with "of"."""
    return child.label in ("NML", "NX") or tokens[child.start].lower() == "of"


def _as_noun_phrase(word: Node) -> Node:
    """A pronoun's own NP. Treebanks give a possessive none, so it gets one."""
    if word.parent and word.parent.label == "NP" and len(word.parent.children) == 1:
        return word.parent
    word.label = "NP"
    return word
