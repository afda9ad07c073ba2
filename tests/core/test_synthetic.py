import re

import pytest

from clustercoref import load_corpus
from clustercoref.corpora import synthetic
from clustercoref.experiments.runs.names import run_of
from clustercoref.experiments.runs.provenance import checksum


def test_the_drills_are_deterministic():
    before = load_corpus("drills", "dev")
    synthetic._generate.cache_clear()
    assert load_corpus("drills", "dev") == before
    assert before[0].tokens != load_corpus("drills", "test")[0].tokens


def test_the_schemes_differ_only_in_their_labels():
    pairs = zip(load_corpus("drills", "train"), load_corpus("drills-litbank", "train"), strict=True)
    for onto, litbank in pairs:
        assert onto.without_clusters() == litbank.without_clusters()
        assert all(len(cluster) > 1 for cluster in onto.clusters)
        assert all(litbank.tokens[end - 1] not in ("'s", "’s") for _, end in litbank.mentions)


@pytest.mark.parametrize("corpus", ["drills", "contrasts"])
def test_the_texts_are_clean(corpus):
    for document in load_corpus(corpus, "train"):
        text = " ".join(document.tokens)
        assert not re.search(r"[][<>()|@$~«„»_\\]", text)
        assert not re.search(r"\b[Aa] [aeiou]|\b(I|[Yy]ou|[Ww]e|[Tt]hey) (is|has|needs)\b", text)
        assert bool(document.speakers) == document.id.startswith("speakers")


@pytest.mark.parametrize("corpus", ["drills", "contrasts"])
def test_no_everyday_case_is_a_drill(corpus):
    cases = {d.tokens for split in ("dev", "test") for d in load_corpus("everyday", split)}
    assert cases.isdisjoint(document.tokens for document in load_corpus(corpus, "train"))


@pytest.mark.parametrize(
    ("model", "corpus"),
    [("general", "drills"), ("general", "contrasts"), ("literary", "drills-litbank")],
)
def test_the_drills_are_those_that_the_bundled_models_learned_from(model, corpus):
    learned = [part["sha256"] for part in run_of(model).record["corpora"]]
    assert checksum(load_corpus(corpus, "train")) in learned
