"""Tiny models with random weights, saved as a user saves them."""

import hashlib
import json
import shutil
from pathlib import Path
from string import ascii_lowercase

import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from clustercoref import Document, InputError, InputWarning
from clustercoref.agents import PretrainedEncoder, StaticEncoder
from clustercoref.agents.encoders.frozen import FrozenModel

PIECES = ["<s>", "<pad>", "</s>", "<unk>", *ascii_lowercase]
BERT = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
BART = {"d_model": 8, "encoder_layers": 1, "decoder_layers": 1}
SIZES = {
    "xlnet": {"d_model": 8, "n_layer": 1, "n_head": 1, "d_inner": 8},
    "t5": {"d_model": 8, "num_layers": 1, "num_heads": 1, "d_ff": 8},
    "gpt2": {"n_embd": 8, "n_layer": 1, "n_head": 1},
    "bart": BART | {"encoder_attention_heads": 1, "decoder_attention_heads": 1},
}
CPU = torch.device("cpu")


def save_model(folder, kind="bert", head="AutoModel", **settings):
    settings = {"vocab_size": len(PIECES), "pad_token_id": 1} | SIZES.get(kind, BERT) | settings
    config = transformers.AutoConfig.for_model(kind, **settings)
    getattr(transformers, head).from_config(config).save_pretrained(folder)
    return str(folder)


def save_both(folder, kind="bert", head="AutoModel", longest=None, **settings):
    tokenizer = Tokenizer(models.WordLevel({p: i for i, p in enumerate(PIECES)}, "<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("</s>", 2), ("<s>", 0))
    wrapped = transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, model_max_length=longest
    )
    wrapped.save_pretrained(folder)
    return save_model(folder, kind, head, **settings)


def edit_weights(folder, edit):
    path = Path(folder, "model.safetensors")
    weights = {name: weight.clone() for name, weight in load_file(path).items()}
    save_file(edit(weights), path, {"format": "pt"})


@pytest.mark.parametrize("kind", ["bert", "roberta", "xlnet", "t5", "gpt2", "deberta-v2"])
def test_a_folder_without_a_tokenizer_is_refused(tmp_path, kind):
    with pytest.raises(InputError, match="its tokenizer is missing"):
        PretrainedEncoder(save_model(tmp_path, kind))


def test_a_tokenizers_settings_are_not_its_vocabulary(tmp_path):
    (tmp_path / "tokenizer_config.json").write_text('{"tokenizer_class": "BertTokenizer"}')
    with pytest.raises(InputError, match="its tokenizer is missing"):
        StaticEncoder(save_model(tmp_path))
    (tmp_path / "vocab.txt").write_text("\n".join("[PAD] [UNK] [CLS] [SEP] [MASK] a b".split()))
    a, b = StaticEncoder(str(tmp_path))(Document("d", ["a", "b"]))
    assert not a.equal(b)


@pytest.mark.parametrize("encoder", [PretrainedEncoder, StaticEncoder])
def test_the_tokenizer_of_a_larger_model_is_refused(tmp_path, encoder):
    with pytest.raises(InputError, match="it has 30 word pieces, and the model has 10"):
        encoder(save_both(tmp_path, vocab_size=10))(Document("d", ["a", "z"]))


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (
            lambda weights: {f"mine.{name}": weight for name, weight in weights.items()},
            "lack 21 of its 21 weights, .* other names, such as mine.embeddings",
        ),
        (
            lambda weights: {n: w for n, w in weights.items() if "query.weight" not in n},
            "lack 1 of its 21 weights, such as encoder.layer.0.attention.self.query.weight",
        ),
        (
            lambda weights: weights | {"embeddings.LayerNorm.bias": torch.zeros(3)},
            r"LayerNorm.bias has the shape \[3\], but its config.json asks for \[8\]",
        ),
    ],
)
def test_no_weight_stays_random(tmp_path, edit, cause):
    edit_weights(save_both(tmp_path), edit)
    with pytest.raises(InputError, match=cause):
        PretrainedEncoder(str(tmp_path))


@pytest.mark.parametrize(
    ("kind", "head"),
    [("roberta", "AutoModelForMaskedLM"), ("gpt2", "AutoModelForCausalLM"), ("t5", "AutoModel")],
)
def test_heads_poolers_and_decoders_do_not_matter(tmp_path, kind, head):
    folder = save_both(tmp_path, kind, head)
    edit_weights(folder, lambda weights: {n: w for n, w in weights.items() if "decoder." not in n})

    def vectors(seed):
        torch.manual_seed(seed)
        return next(FrozenModel(folder, None).encode(Document("d", ["a", "b"]), [1], 512, 0, CPU))

    assert vectors(1).equal(vectors(2)) and vectors(1).any()


@pytest.mark.parametrize(
    ("kind", "settings", "window", "length"),
    [
        ("xlnet", {}, 40, 40),
        ("xlnet", {}, 1000, 602),
        ("xlnet", {"longest": 30}, 40, 30),
        ("t5", {}, 40, 40),
        ("roberta", {"max_position_embeddings": 514}, 1000, 512),
        ("roberta", {"max_position_embeddings": 34}, 512, 32),
        ("roberta", {"max_position_embeddings": 34, "pad_token_id": 3}, 512, 30),
        ("roberta", {"max_position_embeddings": 34}, 20, 20),
        ("xlm-roberta", {"max_position_embeddings": 34}, 512, 32),
        ("mpnet", {"max_position_embeddings": 34}, 512, 32),
        ("bert", {"max_position_embeddings": 34}, 512, 34),
        ("bart", {"max_position_embeddings": 34}, 512, 34),
        ("gpt2", {"n_positions": 34}, 512, 34),
    ],
)
def test_a_window_is_as_long_as_the_model_allows(tmp_path, kind, settings, window, length):
    model = FrozenModel(save_both(tmp_path, kind, **settings), None)
    tokens = list(ascii_lowercase * 24)[:600]
    [vectors] = torch.cat(list(model.encode(Document("d", tokens), [1], window, 0, CPU)), dim=1)
    ids = [0, *map(PIECES.index, tokens[: length - 2]), 2]
    [first_pass] = model._model(input_ids=torch.tensor([ids])).last_hidden_state
    assert torch.allclose(vectors[:10], first_pass[1:11], atol=1e-5) and vectors.any(1).all()


def test_the_digest_and_the_cache_key_are_the_first_releases(tmp_path, monkeypatch, story):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CLUSTERCOREF_CACHE", str(tmp_path / "cache"))
    encoder = PretrainedEncoder(save_both("tiny"), layers=[1])
    encoder(story)
    files = (hashlib.sha256(path.read_bytes()).digest() for path in sorted(Path("tiny").iterdir()))
    digest = hashlib.sha256(b"".join(files)).hexdigest()
    key = json.dumps([[1, "tiny", digest, [[1], 512, 128]], story.fingerprint])
    [entry] = tmp_path.rglob("*.npy")
    assert encoder.pinned_arguments == {"revision": digest}
    assert entry.stem == hashlib.sha256(key.encode()).hexdigest()


def test_a_run_takes_only_the_folder_that_it_was_trained_with(cli, refusal, quick, monkeypatch):
    home = Path.cwd()
    flags = ["--policy.pairs.encoder", "PretrainedEncoder", "--policy.pairs.encoder.name", "tiny"]
    save_both("tiny")
    cli("train", "--out", "run", *quick, *flags, "--epochs", "1")
    evaluate = ("evaluate", "--model", home / "run", "--data", home / "dev.brackets")
    scores = cli(*evaluate).out

    (home / "elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    message = refusal(*evaluate)
    assert f"no folder {home / 'elsewhere/tiny'}; a relative path starts at" in message
    save_both("tiny")
    assert "or are another model's; a relative path" in refusal(*evaluate)
    shutil.copytree(home / "tiny", "tiny", dirs_exist_ok=True)
    assert cli(*evaluate).out == scores

    monkeypatch.chdir(home)
    edit_weights("tiny", lambda weights: {name: -weight for name, weight in weights.items()})
    assert f"the files in {home / 'tiny'} have changed since training" in refusal(*evaluate)


def test_a_changed_folder_can_be_accepted(tmp_path):
    before = StaticEncoder(save_both(tmp_path)).pinned_arguments
    (tmp_path / "README.md").write_text("Notes")
    with pytest.raises(InputError, match="have changed") as refused:
        StaticEncoder(str(tmp_path), **before)
    offered = str(refused.value).split()[-1]
    assert StaticEncoder(str(tmp_path), offered).pinned_arguments == {"revision": offered}


def test_a_folder_that_hides_a_model_of_the_hub_is_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.warns(InputWarning, match="is used, and not the hub's some/model"):
        PretrainedEncoder(save_both("some/model"), "a" * 40)


def test_a_path_may_start_at_home_and_is_never_sought_on_the_hub(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    save_both(tmp_path / "tiny")
    assert PretrainedEncoder("~/tiny").size == 8
    for name in ("~/tinny", "./tinny", str(tmp_path / "tinny")):
        with pytest.raises(InputError, match=r"there is no folder /.*tinny"):
            PretrainedEncoder(name)
