"""Tiny models with random weights, saved as a user saves them."""

import hashlib
import json
import shutil
from copy import deepcopy
from functools import partial
from itertools import pairwise
from pathlib import Path
from string import ascii_lowercase

import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from clustercoref import Document, InputError, InputWarning
from clustercoref.agents import (
    Hobbs,
    LearnedDetector,
    LearningToSearch,
    MentionRanker,
    PairNetwork,
    PretrainedEncoder,
    Resolver,
    StaticEncoder,
    TunedEncoder,
    record,
    resolve,
)
from clustercoref.agents.core.model import attach_detector
from clustercoref.agents.core.pieces import pieces_of
from clustercoref.agents.encoders.attention import attention_at, attention_features
from clustercoref.agents.encoders.int8 import Int8Map
from clustercoref.agents.encoders.tuning import _blocks_of
from clustercoref.experiments import evaluate, load_policy
from clustercoref.experiments.runs.objects import _spec

PIECES = ["<s>", "<pad>", "</s>", "<unk>", *ascii_lowercase]
BERT = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
BART = {"d_model": 8, "encoder_layers": 1, "decoder_layers": 1}
SIZES = {
    "xlnet": {"d_model": 8, "n_layer": 1, "n_head": 1, "d_inner": 8},
    "t5": {"d_model": 8, "num_layers": 1, "num_heads": 1, "d_ff": 8},
    "gpt2": {"n_embd": 8, "n_layer": 1, "n_head": 1},
    "bart": BART | {"encoder_attention_heads": 1, "decoder_attention_heads": 1},
}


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
            r"LayerNorm.bias lacks the shape \[8\] that its config.json asks for",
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
        return PretrainedEncoder(folder, layers=[1]).eval()(Document("d", ["a", "b"]))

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
    encoder = PretrainedEncoder(save_both(tmp_path, kind, **settings), None, [1], window, 0).eval()
    tokens = list(ascii_lowercase * 24)[:600]
    vectors = encoder(Document("d", tokens))
    ids = [0, *map(PIECES.index, tokens[: length - 2]), 2]
    [first_pass] = encoder._model.network(input_ids=torch.tensor([ids])).last_hidden_state
    expected = encoder.standardise(torch.layer_norm(first_pass[None, 1:11], [8]).half().float())
    assert torch.allclose(vectors[:10], expected[0], atol=2e-3) and vectors.any(1).all()


def test_a_folders_digest_is_the_one_that_runs_have_stored(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    encoder = PretrainedEncoder(save_both("tiny"), layers=[1])
    files = (hashlib.sha256(path.read_bytes()).digest() for path in sorted(Path("tiny").iterdir()))
    digest = hashlib.sha256(b"".join(files)).hexdigest()
    assert encoder.pinned_arguments == {"revision": digest}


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


def test_a_folder_that_hides_a_model_of_the_hub_is_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    with pytest.warns(InputWarning, match="is used, and not the hub's some/model"):
        PretrainedEncoder(save_both("some/model"), "a" * 40)
    save_model(f"models--some--model/snapshots/{'a' * 40}")
    with pytest.raises(InputError, match=r"hides the hub's model .* as \./some/model"):
        PretrainedEncoder("some/model", "a" * 40)
    assert PretrainedEncoder("./some/model", "a" * 40).size == 8


def test_a_path_may_start_at_home_and_is_never_sought_on_the_hub(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    save_both(tmp_path / "tiny")
    assert PretrainedEncoder("~/tiny").size == 8
    for name in ("~/tinny", "./tinny", str(tmp_path / "tinny")):
        with pytest.raises(InputError, match=r"there is no folder /.*tinny"):
            PretrainedEncoder(name)


LETTERS = Document("letters", list(ascii_lowercase * 2), clusters=[[(0, 1)]])
DEEP = {
    "bert": {"num_hidden_layers": 3},
    "deberta-v2": {"num_hidden_layers": 3, "relative_attention": True, "pos_att_type": ["c2p"]},
    "modernbert": {"num_hidden_layers": 3, "local_attention": 4},
    "xlnet": {"n_layer": 3},
    "t5": {"num_layers": 3},
    "gpt2": {"n_layer": 3},
    "bart": {"encoder_layers": 3},
}


def tuned(folder, **settings):
    return TunedEncoder(folder, layers=[1, 2, 3], window=20, overlap=4, **settings).eval()


def gradients(encoder, text=LETTERS):
    encoder.zero_grad()
    (encoder(text) * torch.linspace(-1, 1, 52 * 8).view(52, 8).square()).sum().backward()
    return {n: p.grad.clone() for n, p in encoder.tuned.named_parameters() if p.grad is not None}


def shake(encoder):
    for weight in encoder.tuned.parameters():
        weight.data += torch.randn_like(weight) / 2
    return encoder


@pytest.mark.parametrize("lora_rank", [0, 2])
@pytest.mark.parametrize("kind", DEEP)
def test_cached_lower_layers_change_nothing(tmp_path, monkeypatch, kind, lora_rank):
    monkeypatch.setenv("CLUSTERCOREF_CACHE", str(tmp_path / "cache"))
    folder = save_both(tmp_path / "tiny", kind, **DEEP[kind])
    frozen = PretrainedEncoder(folder, layers=[1, 2, 3], window=20, overlap=4).eval()(LETTERS)
    encoder = tuned(folder, top_layers=1, lora_rank=lora_rank)
    assert torch.allclose(encoder(LETTERS), frozen, atol=2e-3)  # the frozen one is float16

    private = LETTERS.without_clusters()  # which is never cached
    vectors, expected = shake(encoder)(private), gradients(encoder, private)
    assert not torch.allclose(vectors, frozen, atol=0.01) and any(map(torch.any, expected.values()))
    for weight in _blocks_of(encoder._model.network)[:2].parameters():
        weight.data.normal_()  # these layers are skipped
    torch.testing.assert_close(encoder(LETTERS), vectors)
    torch.testing.assert_close(gradients(encoder), expected)
    with torch.no_grad():
        assert torch.allclose(encoder(LETTERS), vectors, atol=2e-3)


@pytest.fixture
def deep(tmp_path, monkeypatch):
    monkeypatch.setenv("CLUSTERCOREF_CACHE", str(tmp_path / "cache"))
    return save_both(tmp_path / "tiny", num_hidden_layers=3)


def test_objects_with_other_settings_are_other_systems(deep, tmp_path):
    other = save_both(tmp_path / "other", num_hidden_layers=3)

    def specs():
        encoders = [PretrainedEncoder(deep, layers=[layer]) for layer in (1, 2)]
        encoders += [PretrainedEncoder(other, layers=[1]), *map(StaticEncoder, (deep, other))]
        parts = [MentionRanker(PairNetwork(encoder)) for encoder in encoders]
        parts += [Hobbs(), Hobbs(gender=False), *map(LearningToSearch, ("margin", "expected-cost"))]
        return [json.dumps(_spec(part)) for part in parts]

    assert specs() == specs() and len(set(specs())) == 9


def test_only_the_tuned_weights_are_held(deep):
    def held(**settings):
        return [*tuned(deep, **settings).tuned.state_dict()]

    assert {name.split("/")[2] for name in held(top_layers=2)} == {"1", "2"}
    assert all("lora_" in name for name in held(lora_rank=2)) and len(held(lora_rank=2)) == 36
    assert "embeddings/word_embeddings/weight" in held()
    assert held(top_layers=0) == held(top_layers=0, lora_rank=2) == []


def test_checkpointing_batches_and_precision_keep_the_result(deep, monkeypatch):
    plain = shake(tuned(deep, top_layers=2))
    expected = gradients(plain)

    def like_it(**settings):
        (encoder := tuned(deep, top_layers=2, **settings)).load_state_dict(plain.state_dict())
        return encoder

    saved = []
    with torch.autograd.graph.saved_tensors_hooks(lambda t: saved.append(t) or t, lambda t: t):
        torch.testing.assert_close(gradients(like_it(checkpointing=True)), expected)
        fewer = len(saved)
        gradients(plain)
    assert fewer < (len(saved) - fewer) / 2
    error = (like_it(mixed_precision=True)(LETTERS) - plain(LETTERS)).abs().max()
    assert 1e-4 < error < 0.2
    monkeypatch.setattr("clustercoref.agents.encoders.windows.windows_at_once", lambda _: 2)
    torch.testing.assert_close(gradients(plain), expected, atol=1e-4, rtol=1e-4)


def test_a_copy_has_its_own_weights_and_a_detector_shares_them(deep):
    encoder = tuned(deep, top_layers=1, checkpointing=True)
    before, twin, detectors = encoder(LETTERS), deepcopy(encoder), encoder.for_detector()
    assert not shake(encoder)(LETTERS).equal(before) and twin(LETTERS).equal(before)
    assert detectors(LETTERS).equal(encoder(LETTERS))
    assert not any("tuned" in name for name in detectors.state_dict())
    twin.load_state_dict(encoder.state_dict())
    assert twin(LETTERS).equal(encoder(LETTERS))


def test_a_held_encoder_learns_nothing_and_caches_by_its_weights(deep, tmp_path):
    for seed, shaken, entries in [(0, False, 1), (1, False, 1), (1, True, 2)]:
        torch.manual_seed(seed)
        encoder = tuned(deep, top_layers=1, lora_rank=2)
        vectors = (shake(encoder) if shaken else encoder)(LETTERS)
        encoder.hold(True)
        assert torch.allclose(encoder(LETTERS), vectors, atol=2e-3) and not gradients(encoder)
        assert len([*tmp_path.rglob("*.npy")]) == entries


def test_a_held_encoder_fills_both_caches_in_one_pass(deep, tmp_path):
    encoder, passes = tuned(deep, top_layers=1), []
    encoder._model.network.register_forward_hook(lambda *_: passes.append(1))
    encoder.hold(True)
    encoder.precompute(LETTERS)
    held = encoder(LETTERS)
    assert len(passes) == len([*tmp_path.rglob("*.pt")]) == 4
    encoder.hold(False)
    assert torch.allclose(encoder(LETTERS), held, atol=2e-3)


def test_a_random_pooler_is_not_part_of_the_caches_key(tmp_path, monkeypatch):
    monkeypatch.setenv("CLUSTERCOREF_CACHE", str(tmp_path / "cache"))
    folder = save_both(tmp_path / "tiny", head="AutoModelForMaskedLM", num_hidden_layers=3)
    for encoder in (tuned(folder), tuned(folder)):
        encoder.hold(True)
        encoder.precompute(LETTERS)
    assert len([*tmp_path.rglob("*.npy")]) == 1


@pytest.mark.parametrize(
    "damage", [lambda whole: whole[:300], lambda whole: whole[:900] + b"junk" + whole[904:]]
)
def test_a_damaged_cache_of_lower_layers_is_mended(deep, tmp_path, damage):
    encoder = tuned(deep, top_layers=1)
    encoder.precompute(LETTERS)
    entries, vectors = sorted(tmp_path.rglob("*.pt")), encoder(LETTERS)
    entries[0].write_bytes(damage(entries[0].read_bytes()))
    with pytest.warns(InputWarning, match="damaged"):
        assert encoder(LETTERS).equal(vectors)
    assert encoder(LETTERS).equal(vectors) and sorted(tmp_path.rglob("*.pt")) == entries


def test_a_model_that_shares_its_layer_is_tuned_whole(tmp_path):
    folder = save_both(tmp_path, "albert", num_hidden_layers=3, embedding_size=8)
    with pytest.raises(InputError, match="can only be tuned whole"):
        tuned(folder, top_layers=1)
    assert gradients(tuned(folder))


@pytest.mark.parametrize("factor", [0, 1])
def test_a_run_tunes_at_the_encoders_own_rate(cli, refusal, quick, monkeypatch, factor):
    save_both("tiny", num_hidden_layers=2)
    settings = {"name": "tiny", "top_layers": 1, "rate_factor": factor}
    flags = ["--policy.pairs.encoder", "TunedEncoder", "--detector", "LearnedDetector", *quick]
    flags += [f"--policy.pairs.encoder.{key}={value}" for key, value in settings.items()]
    read, encode = [], TunedEncoder._encode

    def counted(self, *text):
        read.append(torch.is_grad_enabled())
        yield from encode(self, *text)

    monkeypatch.setattr(TunedEncoder, "_encode", counted)
    cli("train", "--out", "run", *flags, "--epochs=1", "--pretrain_epochs=2", "--frozen_epochs=1")
    history = json.loads(Path("run/history.json").read_text())
    # Once for the opening check, and then once a document, for detector and policy.
    assert sum(read) == 1 + 2 * history[0]["updates"]

    stored, name = load_file("run/last.safetensors"), "encoder.layer.1.output.dense.weight"
    weight = stored[f"pairs.encoder.tuned.{name.replace('.', '/')}"]
    assert weight.equal(load_file("tiny/model.safetensors")[name]) == (factor == 0)
    assert sum("/" in name for name in stored) == 16
    assert (
        load_policy("run", weights="last")
        .detector.encoder._model.network.get_parameter(name)
        .equal(weight)
    )
    cli("train", "--out", "pieces", *flags, "--piece_size=5")
    trained = load_file("pieces/last.safetensors")[f"pairs.encoder.tuned.{name.replace('.', '/')}"]
    assert trained.equal(load_file("tiny/model.safetensors")[name]) == (factor == 0)


def test_a_piece_of_a_book_tunes_its_own_windows_alone(deep):
    encoder, passes = shake(tuned(deep, top_layers=2)), []
    encoder._model.network.register_forward_hook(lambda *_: passes.append(torch.is_grad_enabled()))
    book = Document("book", list(ascii_lowercase * 20))
    whole = encoder(book)
    with torch.no_grad():
        outputs = encoder.read(book).outputs
    cuts = [0, 1, 14, 16, 17, 300, 330, 519, 520]
    for piece, (start, end) in zip(pieces_of(book, (), cuts, outputs), pairwise(cuts), strict=True):
        passes.clear()
        vectors = encoder(piece)
        assert all(passes) and len(passes) <= 3 + (end - start) // 14
        assert torch.allclose(vectors, whole, atol=2e-3)
        weight = encoder.tuned.get_parameter("encoder/layer/2/output/dense/weight")
        found, wanted = (
            torch.autograd.grad(v[:, 0].sum(), weight, retain_graph=True)
            for v in (vectors, whole[start:end])
        )
        torch.testing.assert_close(found, wanted, atol=1e-4, rtol=1e-3)


@pytest.mark.parametrize("kind", [PretrainedEncoder, partial(TunedEncoder, top_layers=1)])
def test_only_a_corpus_leaves_vectors_on_disk(deep, tmp_path, story, kind):
    policy = MentionRanker(PairNetwork(kind(deep)))
    attach_detector(policy, LearnedDetector(threshold=1e-4, size=8))
    Resolver(policy).predict("a b c")
    Resolver(policy).predict(story)
    record(
        policy, Resolver(policy).predict(story, mentions=story.mentions, singletons=True).document
    )
    resolve(policy, story)
    assert not (tmp_path / "cache").exists()
    evaluate(policy, [story])
    assert [*(tmp_path / "cache").rglob("*.npy"), *(tmp_path / "cache").rglob("*.pt")]


@pytest.mark.parametrize("kind", DEEP)
def test_layers_above_the_highest_are_not_run_and_change_nothing(tmp_path, kind):
    folder = save_both(tmp_path, kind, **DEEP[kind])
    low, whole = (PretrainedEncoder(folder, layers=layers) for layers in ([1], [1, 3]))
    ids = torch.tensor([[0, 5, 6, 7, 2]])
    assert low._states(ids, False).equal(whole._states(ids, False)[:1])
    assert len(low._model.network(input_ids=ids, output_hidden_states=True).hidden_states) < 4


@pytest.mark.parametrize("kind", ["bert", "t5", "deberta-v2"])
def test_int8_is_close_and_has_its_own_entries_in_the_cache(tmp_path, monkeypatch, kind):
    monkeypatch.setenv("CLUSTERCOREF_CACHE", str(tmp_path / "cache"))
    torch.manual_seed(0)
    folder = save_both(tmp_path / "tiny", kind, initializer_range=0.3)
    exact, rounded = (PretrainedEncoder(folder, int8=int8).eval() for int8 in (False, True))
    assert 1e-4 < (exact(LETTERS) - rounded(LETTERS)).abs().mean() < 0.03
    assert len([*tmp_path.glob("cache/encoded/*.npy")]) == 2


def test_products_in_fewer_bits_have_their_own_entries_in_the_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CLUSTERCOREF_CACHE", str(tmp_path / "cache"))
    encoder = PretrainedEncoder(save_both(tmp_path / "tiny", "bert")).eval()
    encoder(LETTERS)
    with monkeypatch.context() as like_some_cpus:
        product = torch.Tensor.__matmul__
        like_some_cpus.setattr(
            torch.Tensor, "__matmul__", lambda a, b: product(a.bfloat16().float(), b)
        )
        encoder(LETTERS)
    encoder(LETTERS)
    assert len([*tmp_path.glob("cache/encoded/*.npy")]) == 2


def test_an_int8_map_copes_with_a_huge_dimension_and_reads_each_row_alone():
    torch.manual_seed(0)
    linear, rows = torch.nn.Linear(256, 32).requires_grad_(False), torch.randn(40, 256)
    rows[:, 7] += 300
    rounded = Int8Map(linear, rows.median(0).values)
    assert (rounded(rows) - linear(rows)).std() < 0.02 * linear(rows).std(0).mean()
    assert rounded(rows[3:5]).equal(rounded(rows)[3:5])
    assert deepcopy(rounded)(rows).equal(rounded(rows))


@pytest.mark.parametrize("lora_rank", [0, 2])
def test_tuned_weights_learn_and_count_under_int8(deep, lora_rank):
    torch.manual_seed(0)
    exact = shake(tuned(deep, top_layers=2, lora_rank=lora_rank))
    rounded = tuned(deep, top_layers=2, lora_rank=lora_rank, int8=True)
    with torch.no_grad():
        before = rounded(LETTERS)
        rounded.load_state_dict(exact.state_dict())
        assert (rounded(LETTERS) - exact(LETTERS)).abs().mean() < 0.01
        assert (rounded(LETTERS) - before).abs().mean() > 0.1
    ours, theirs = (torch.cat([*map(torch.ravel, gradients(e).values())]) for e in (rounded, exact))
    assert torch.cosine_similarity(ours, theirs, 0) > 0.99


@pytest.mark.parametrize("int8", [False, True])
def test_short_texts_of_one_length_share_a_pass(deep, int8):
    encoder, passes = shake(tuned(deep, top_layers=2, lora_rank=2, int8=int8)), []
    texts = [Document("a", [*words]) for words in ("abc", "de", "xyz", ascii_lowercase, "fg")]
    encoder._model.network.register_forward_hook(lambda *_: passes.append(1))
    with torch.no_grad():
        together = [*map(encoder, encoder.read_many(texts))]
        assert len(passes) == 4  # the long text has two windows
        for vectors, text in zip(together, texts, strict=True):
            torch.testing.assert_close(vectors, encoder(text), rtol=0, atol=0 if int8 else 2e-3)


def test_two_threads_give_the_int8_vectors_of_one(deep):
    encoder, vectors = shake(tuned(deep, top_layers=2, lora_rank=2, int8=True)), []
    before = torch.get_num_threads()
    try:
        for threads in (2, 1):
            torch.set_num_threads(threads)
            with torch.no_grad():
                vectors.append(encoder(LETTERS))
            assert torch.get_num_threads() == threads
    finally:
        torch.set_num_threads(before)
    assert torch.equal(*vectors)


def attending(folder, kind="bert", layers=(0, 1, 2)):
    sizes = {"num_hidden_layers": 2, "num_attention_heads": 2, "initializer_range": 0.5}
    return PretrainedEncoder(save_both(folder, kind, **sizes), layers=[*layers])


@pytest.mark.parametrize("kind", ["bert", "roberta", "distilbert", "bart"])
def test_attention_is_the_models_own(tmp_path, kind):
    more = {"encoder_layers": 2, "encoder_attention_heads": 2, "init_std": 0.5}
    encoder = (
        PretrainedEncoder(save_both(tmp_path, kind, **more), layers=[0, 1, 2])
        if kind == "bart"
        else attending(tmp_path, kind)
    )
    document, tokens = Document("d", [*"coref"]), np.arange(5)
    encoder(document)  # so that the keys have a mean to lose
    features = attention_at(encoder, document, tokens).between(tokens.repeat(5), np.tile(tokens, 5))
    assert features.shape == (25, attention_features(encoder)) == (25, 8)
    there, back = torch.from_numpy(10 * features).T.view(2, 4, 5, 5)
    model = transformers.AutoModel.from_pretrained(tmp_path, attn_implementation="eager")
    ids = torch.tensor([[0, *map(PIECES.index, document.tokens), 2]])
    own = (model.encoder if kind == "bart" else model)(ids, output_attentions=True).attentions
    wanted = torch.cat(own)[..., 1:-1, 1:-1].flatten(0, 1)
    assert wanted.std() > 0.05 and back.equal(there.mT)
    assert there.softmax(2).allclose(wanted / wanted.sum(2, keepdim=True), atol=0.01)


def test_a_piece_has_the_attention_of_its_whole_book(tmp_path):
    book = Document("d", [*ascii_lowercase], clusters=[[(k, k + 1) for k in range(26)]])
    pairs = PairNetwork(attending(tmp_path), all_pairs_up_to=0, nearest=2, attention=True).eval()
    *_, piece = pieces_of(book, book.mentions, [0, 20, 26])
    whole, last = pairs(book, book.mentions), pairs(piece, book.mentions)
    assert last.pairs.allclose(whole.between(*torch.from_numpy(last.ends)), atol=1e-5)
    last.pairs.sum().backward()
    assert pairs.from_pair.weight.grad[:, -8:].any(0).all()
    assert not len(pairs(book, ()).pairs)


def test_an_encoder_without_attention_to_read_is_refused(tmp_path):
    for encoder, cause in (
        (None, "needs a pretrained encoder, not HashedEncoder"),
        (attending(tmp_path / "one", layers=[1]), "two layers or more"),
        (attending(tmp_path / "fused", "gpt2"), "no query and key"),
    ):
        with pytest.raises(InputError, match=cause):
            PairNetwork(encoder, attention=True)
