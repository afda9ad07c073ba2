from dataclasses import replace

import pytest
import torch
from hypothesis import given, strategies as st

from clustercoref import Document, InputError, InputWarning
from clustercoref.agents import PretrainedEncoder, StaticEncoder
from clustercoref.agents.encoders.spacing import detokenise, line_breaks
from clustercoref.agents.encoders.transformer import Transformer
from clustercoref.agents.encoders.windows import windows

SMALL = "sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture(scope="module")
def model():
    try:
        return Transformer(SMALL, None)
    except InputError as error:
        pytest.skip(str(error))


@given(st.integers(1, 200), st.integers(2, 30), st.data())
def test_windows_keep_each_position_once_with_context(length, size, data):
    overlap = data.draw(st.integers(0, size - 1))
    found = windows(length, size, overlap)
    assert [i for window in found for i in window.kept] == list(range(length))
    for read, kept in found:
        assert len(read) <= size
        assert read.start == 0 or kept.start - read.start >= overlap // 2
        assert read.stop == length or read.stop - kept.stop >= overlap // 2


def test_detokenised_offsets_find_the_tokens():
    tokens = ['"', "Do", "n't", ",", '"', "said", "Ann", "."]
    text, offsets = detokenise(tokens)
    assert (text, [text[a:b] for a, b in offsets]) == ('"Don\'t," said Ann.', tokens)


def test_line_breaks_show_bare_lines_and_new_speakers():
    tokens, sentences = "Notes I came . So did I Good".split(), [(0, 1), (1, 4), (4, 7), (7, 8)]
    document = Document("d", tokens, sentences, speakers=["", *["Al"] * 3, *["Bo"] * 4])
    text, offsets = detokenise(tokens, None, line_breaks(document))
    assert text == " Notes\n Al: I came.\n Bo: So did I\n Good"
    assert [text[a:b] for a, b in offsets] == tokens


def test_each_token_gets_its_own_vector_in_any_window(model):
    tokens = ["king", "unbelievableness", "\u200b", "queen"] * 20
    vectors = PretrainedEncoder(SMALL, None, [0], 24, overlap=8).eval()(Document("d", tokens))
    assert not vectors[2::4].any()  # the tokeniser drops the zero-width space
    likest = torch.cosine_similarity(vectors[:, None], vectors[:4], dim=2).argmax(1)
    assert all(likest[i] == i % 4 for i in range(80) if i % 4 != 2)


def test_the_cache_is_keyed_by_text_and_settings(model, story, tmp_path, monkeypatch):
    monkeypatch.setenv("CLUSTERCOREF_CACHE", str(tmp_path))
    encoded = []

    def encode(self, tokens, *settings):
        encoded.append(tokens)
        return real(model, tokens, *settings)

    real = Transformer.cut
    monkeypatch.setattr(Transformer, "cut", encode)
    encoder = PretrainedEncoder(SMALL).eval()
    first = encoder(story)
    assert first.shape == (len(story.tokens), 384)
    assert encoder(replace(story, id="renamed")).equal(first)
    assert len(encoded) == 1

    [entry] = tmp_path.rglob("*.npy")
    whole = entry.read_bytes()
    for damaged in (b"", whole[:500], whole[:5000] + bytes([whole[5000] ^ 1]) + whole[5001:]):
        entry.write_bytes(damaged)
        with pytest.warns(InputWarning, match="damaged"):
            assert encoder(story).equal(first)
        assert entry.read_bytes() == whole
    encoded.clear()

    encoder(Document("story", ["Other", "words"]))
    PretrainedEncoder(SMALL, layers=[1])(story)
    encoder._model.revision = "another commit"
    encoder(story)
    assert len(encoded) == 3


def test_a_layer_that_the_model_lacks(model):
    with pytest.raises(InputError, match="has layers 0 to 6"):
        PretrainedEncoder(SMALL, layers=[12])


def test_a_static_vector_ignores_its_context(model):
    encoder = StaticEncoder(SMALL)
    one, other = (encoder(Document("d", text.split())) for text in ("a river bank", "bank \u200b"))
    assert one.shape == (3, encoder.size) and not encoder.state_dict()
    assert torch.equal(one[2], other[0]) and not torch.equal(one[1], one[2])
    assert not other[1].any()
