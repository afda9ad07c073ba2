import re

from clustercoref import load_corpus
from clustercoref.corpora import drills


def test_the_drills_are_deterministic():
    before = load_corpus("drills", "dev")
    drills._generate.cache_clear()
    assert load_corpus("drills", "dev") == before
    assert before[0].tokens != load_corpus("drills", "test")[0].tokens


def test_the_schemes_differ_only_in_their_labels():
    pairs = zip(load_corpus("drills", "train"), load_corpus("drills-litbank", "train"), strict=True)
    for onto, litbank in pairs:
        assert onto.without_clusters() == litbank.without_clusters()
        assert all(len(cluster) > 1 for cluster in onto.clusters)
        assert all(litbank.tokens[end - 1] not in ("'s", "’s") for _, end in litbank.mentions)


def test_the_texts_are_clean():
    for document in load_corpus("drills", "train"):
        text = " ".join(document.tokens)
        assert not re.search(r"[][<>()|@$~«„»_\\]", text)
        assert not re.search(r"\b[Aa] [aeiou]|\b(I|[Yy]ou|[Ww]e|[Tt]hey) (is|has|needs)\b", text)
        assert bool(document.speakers) == document.id.startswith("speakers")
