import pytest
import spacy

from clustercoref import Document, InputError, parse_brackets
from clustercoref.agents import RuleDetector


@pytest.fixture(scope="module")
def real():
    if not spacy.util.is_package("en_core_web_sm"):
        pytest.skip("en_core_web_sm is not installed")
    return RuleDetector("en_core_web_sm")


def test_a_real_model_finds_names_pronouns_and_noun_phrases(real):
    document = parse_brackets("The old doctor met Mary Smith .\nShe showed him her garden .")
    found = {document.text(span) for span in real.find(document)}
    assert found == {"The old doctor", "Mary Smith", "She", "him", "her", "her garden"}


def test_a_real_model_keeps_to_the_documents_sentences_and_tokens(real):
    assert real.find(parse_brackets("Mary\nSmith")) == {(0, 1), (1, 2)}
    assert (2, 3) in real.find(Document("d", ["", "Then", "she", "left"]))


def test_a_package_that_is_no_model_is_refused():
    with pytest.raises(InputError, match="'numpy' cannot be loaded as a spaCy model"):
        RuleDetector("numpy")


def test_a_model_that_moves_the_offsets_is_refused(tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "GPE", "pattern": "New York"}])
    nlp.add_pipe("merge_entities")
    nlp.to_disk(tmp_path)
    with pytest.raises(InputError, match="merges or splits tokens"):
        RuleDetector(str(tmp_path)).find(parse_brackets("New York woke and it rained"))
