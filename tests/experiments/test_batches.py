from clustercoref import Document
from clustercoref.agents import StringMatch
from clustercoref.experiments.runs.batches import Batches


def lengths_in_batches(lengths, gather_below):
    documents = [Document(str(i), ["a"] * length) for i, length in enumerate(lengths)]
    batches = Batches(StringMatch(), documents, 2, None, False, gather_below)
    return [[len(document.tokens) for document in batch] for batch in batches]


def test_short_documents_get_batches_of_their_own_in_the_order_of_the_draw():
    lengths = [4, 50, 7, 60, 3, 3, 70, 9, 2]
    assert lengths_in_batches(lengths, 0) == [[4, 50], [7, 60], [3, 3], [70, 9], [2]]
    assert lengths_in_batches(lengths, 10) == [[4, 7], [50, 60], [70], [3, 3, 9], [2]]
