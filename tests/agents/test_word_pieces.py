"""What a Hugging Face model is given of a text, and where its files come from."""

import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from string import ascii_letters, ascii_lowercase

import pytest
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers

from clustercoref import Document
from clustercoref.agents.encoders.loading import _check_weights
from clustercoref.agents.encoders.transformer import EncoderSettings, Transformer
from clustercoref.errors import InputError

SPECIAL = ["<unk>", "</s>", "<mask>", "[SEP]"]


def save(folder, pieces, kind="WordPiece"):
    pieces = [*SPECIAL, *pieces]
    if kind == "WordPiece":
        pieces += [f"##{piece}" for piece in pieces if piece.isalpha()]
        ids = {piece: i for i, piece in enumerate(pieces)}
        tokenizer = Tokenizer(models.WordPiece(ids, unk_token="<unk>"))
        tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    else:
        tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], 0))
        tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    named = dict(zip(["unk_token", "eos_token", "mask_token", "sep_token"], SPECIAL, strict=True))
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **named).save_pretrained(
        folder
    )
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    config = transformers.BertConfig(vocab_size=len(pieces), intermediate_size=8, **sizes)
    transformers.BertModel(config).save_pretrained(folder)
    return pieces


def spellings(folder, pieces, tokens):
    """Each token's word pieces, joined. Its static vector must be the mean of the same ones."""
    model = Transformer(str(folder), None)
    cut = model.cut(Document("d", tokens), EncoderSettings((1,), 512, 0, False, False))
    ids = [cut.ids[0][first:last] for first, last in zip(cut.firsts, cut.lasts, strict=True)]
    table = model.network.get_input_embeddings().weight
    assert all(map(lambda own, mean: table[own].mean(0).allclose(mean), ids, model.embed(tokens)))
    assert min(map(min, ids)) >= len(SPECIAL)
    return ["".join(pieces[i].removeprefix("##") for i in own) for own in ids]


@pytest.mark.parametrize("kind", ["WordPiece", "Unigram"])
def test_a_special_token_in_a_text_stays_text(tmp_path, kind):
    tokens = [*SPECIAL, "a</s></s>b"]
    assert spellings(tmp_path, save(tmp_path, ascii_letters + "<>/[]", kind), tokens) == tokens


def test_only_what_the_vocabulary_lacks_is_respelled(tmp_path):
    pieces = save(tmp_path, [*ascii_lowercase, *"他说\"'-.«é", "CEO"])
    tokens = "他 说 “ Apple ” —— … ‘ Émile ’ « é CEO".split()
    assert (
        " ".join(spellings(tmp_path, pieces, tokens)) == "他 说 \" apple \" -- . ' emile ' « é CEO"
    )


def test_a_loose_accent_gives_the_same_pieces(tmp_path):
    assert spellings(tmp_path, save(tmp_path, "Zoeé"), ["Zoe\u0301", "Zoé"]) == ["Zoé", "Zoé"]


def test_transformers_4_reports_a_wrong_shape_by_name_alone():
    with pytest.raises(InputError, match=r"its weight bias lacks the shape \[8\]"):
        _check_weights({"bias": [8]}, {"missing_keys": [], "mismatched_keys": ["bias"]})


def test_a_pinned_and_cached_model_asks_the_hub_nothing(tmp_path):
    asked, commit = [], "a" * 40

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

        do_HEAD = do_GET

    save(tmp_path / "models--some--model/snapshots" / commit, ascii_lowercase)
    program = (
        "from clustercoref.agents.encoders.transformer import Transformer\n"
        f"assert Transformer('some/model', '{commit}').embed(['word']).shape == (1, 8)"
    )
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "no_proxy": "127.0.0.1"}
        cache = {"HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "0"}
        subprocess.run([sys.executable, "-c", program], env=os.environ | hub | cache, check=True)
        server.shutdown()
    assert [path for path in asked if "some/model" in path] == []
