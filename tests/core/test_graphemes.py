import pytest

from clustercoref import read_documents
from clustercoref.formats.text import tokenise

GRAPHEMES = [
    "👨\u200d👩\u200d👧\u200d👦",
    "🇳🇱",
    "👍🏽",
    "❤\ufe0f",
    "#\ufe0f\u20e3",
    "葛\U000e0100",  # a variant of a Han character
]


def typed_tokens(text):
    return [text[start:end] for start, end in tokenise(text).offsets]


@pytest.mark.parametrize("grapheme", GRAPHEMES)
def test_a_grapheme_is_one_token(grapheme):
    assert typed_tokens(f"I said {grapheme}, twice") == ["I", "said", grapheme, ",", "twice"]


@pytest.mark.parametrize("grapheme", GRAPHEMES)
def test_sacr_keeps_a_grapheme_whole(tmp_path, grapheme):
    (path := tmp_path / "a.sacr").write_text(f"{{A Anne}} dit {grapheme}", "utf-8")
    [document] = read_documents(path)
    assert len(document.tokens) == 3


@pytest.mark.parametrize("grapheme", [*GRAPHEMES, "e\u0301", "कि", "\u1112\u1161\u11ab"])
def test_a_long_run_is_cut_between_graphemes(grapheme):
    tokens = typed_tokens("a" + grapheme * 300)
    assert len(tokens) > 2 and "".join(token.replace(grapheme, "") for token in tokens) == "a"
