"""Long documents: bounded links, and training in pieces."""

import numpy as np
import pytest
import torch

from clustercoref import Document, InputError, Span, load_corpus, parse_brackets, write_documents
from clustercoref.agents import (
    ClarkManning,
    FeedForwardRanker,
    HashedEncoder,
    LearnedDetector,
    Lesson,
    LinearRanker,
    MaxMeanPooling,
    MentionPair,
    MentionRanker,
    Oracle,
    PairNetwork,
    Resolver,
    StringMatch,
    SummingPooling,
    evaluating,
    play,
    ranking_loss,
    record,
    resolve,
)
from clustercoref.agents.core.encoding import encode_document
from clustercoref.agents.core.loop import best_actions, roll_out
from clustercoref.agents.core.model import attach_detector
from clustercoref.agents.core.pieces import cuts_of, pieces_of
from clustercoref.agents.core.replay import replayed_scores
from clustercoref.agents.learners.rescaling import swapped_scores
from clustercoref.agents.networks import pair_vectors
from clustercoref.agents.networks.pruning import candidate_pairs
from clustercoref.experiments import evaluate, load_config, train
from clustercoref.experiments.inspection.breakdown import breakdown


def joined(documents):
    tokens, sentences, clusters = [], [], []

    def shifted(spans):
        return tuple(Span(start + len(tokens), end + len(tokens)) for start, end in spans)

    for document in documents:
        sentences += shifted(document.sentences)
        clusters += map(shifted, document.clusters)
        tokens += document.tokens
    return Document("book", tuple(tokens), tuple(sentences), tuple(clusters))


@pytest.fixture(scope="module")
def book():
    return joined(load_corpus("sample", "train")[:12])


def agent(all_pairs_up_to=0, **arguments):
    torch.manual_seed(0)
    pairs = PairNetwork(None, 16, 8, 16, 8, all_pairs_up_to=all_pairs_up_to)
    policy = ClarkManning(pairs, **arguments).eval()
    torch.nn.init.normal_(policy.u)
    return policy


def scores(policy, document):
    with evaluating(policy):
        return np.concatenate([step.scores for step in play(policy, document).steps])


def antecedents_of_last(document, encoder=None):
    anaphors, antecedents = candidate_pairs(document, document.mentions, encoder, 0).ends
    last = antecedents[anaphors == len(document.mentions) - 1]
    return {document.text(document.mentions[j]) for j in last}


def after_many_others(first, last):
    others = " ".join(f"[thing{k % 200}]{k + 2}" for k in range(1000))
    return parse_brackets(f"{first} {others} {last}")


def test_links_are_bounded_and_point_back(book):
    long = joined([book] * 11)
    anaphors, antecedents = candidate_pairs(long, long.mentions, None, 0).ends
    assert len(long.mentions) > 2000 and np.bincount(anaphors).max() <= 130
    assert (antecedents < anaphors).all() and (antecedents >= 0).all()


def test_another_form_of_a_name_is_linked_at_any_distance():
    document = after_many_others("[Ada Quill]1 and [the nurse]0", "[Mrs. Quill]1")
    found = antecedents_of_last(document)
    assert "Ada Quill" in found and "the nurse" not in found


def test_a_description_is_linked_by_the_encoders_vectors():
    class Knowing(HashedEncoder):
        def fixed_at(self, document, offsets):
            alike = [document.tokens[i] in ("Quill", "doctor") for i in offsets]
            return torch.tensor(alike)[:, None] * 10 + torch.randn(len(offsets), 8)

    document = after_many_others("[Ada Quill]1", "[the doctor]1")
    assert "Ada Quill" not in antecedents_of_last(document, HashedEncoder())
    assert "Ada Quill" in antecedents_of_last(document, Knowing())


def test_where_all_pairs_are_in_reach_the_scores_are_those_of_all_pairs(story):
    assert scores(agent(), story) == pytest.approx(scores(agent(3000), story), abs=1e-5)
    losses = [agent(most).loss(story).item() for most in (0, 3000)]
    assert losses[0] == pytest.approx(losses[1])


@pytest.mark.parametrize("agenda", ["left-to-right", "easy-first", "best-first"])
def test_a_merge_pools_its_anaphors_links_into_the_other_cluster(book, agenda):
    policy = agent(agenda=agenda, pass_bias=-0.3)
    with evaluating(policy):
        reading = encode_document(policy, book)
        played, vectors = roll_out([reading]), reading.encoded
        offers = played.offers[::17]  # read long after their games have moved on
        pooled = vectors.pooled(offers, MaxMeanPooling())
        linked, sizes = set(map(tuple, vectors.ends.T.tolist())), []
        for row, state in enumerate(offers.states()):
            for k, ((i, _, _), (_, other)) in enumerate(
                zip(state.links, state.candidates, strict=True)
            ):
                members = torch.tensor([j for j in other if (i, j) in linked])
                wanted = MaxMeanPooling().pool(vectors.between(torch.tensor(i), members))
                assert torch.allclose(pooled[row, k], wanted, atol=1e-6)
                sizes.append((len(members), len(other)))
    assert any(1 < some < every for some, every in sizes)


def test_computing_vectors_step_by_step_changes_nothing(book, monkeypatch):
    kept = scores(agent(), book)
    monkeypatch.setattr(pair_vectors, "_MOST_KEPT", 0)
    with evaluating(policy := agent()):
        assert encode_document(policy, book).encoded.pairs.shape[1] == 1
    assert scores(policy, book) == pytest.approx(kept, abs=1e-5)


@pytest.mark.parametrize(("most", "kept"), [(100, 10**6), (0, 10**6), (0, 1000), (0, 0)])
def test_documents_play_together_as_they_do_alone(book, sample_dev, monkeypatch, most, kept):
    monkeypatch.setattr(pair_vectors, "_MOST_KEPT", kept)
    policy, documents = agent(most), [sample_dev[0], book, sample_dev[1]]
    assert evaluate(policy, documents).documents == [resolve(policy, d) for d in documents]


def test_sizes_stop_growing_in_a_book():
    document = parse_brackets("[Ann]1 " * 300)
    with evaluating(policy := agent(pass_bias=-1e6)):
        reading = encode_document(policy, document)
        offers = roll_out([reading]).offers
    features = reading.encoded.cluster_features(offers)
    assert np.allclose(features[100], features[250], atol=0.02)
    assert not np.allclose(*offers.cluster_features[[100, 250]], atol=0.02)


def test_beside_a_book_a_short_texts_sizes_still_grow():
    documents = [parse_brackets("[Ann]1 " * mentions) for mentions in (90, 110)]
    with evaluating(policy := agent(100, pass_bias=-1e6)):
        played = roll_out([encode_document(policy, document) for document in documents])
    features = played.encoded.cluster_features(offers := played.offers)
    for d, reading in enumerate(played.documents):
        own = offers.documents == d
        assert np.array_equal(features[own], reading.encoded.cluster_features(offers[own]))


@pytest.mark.parametrize("make", [LinearRanker, FeedForwardRanker, MentionPair, MentionRanker])
def test_every_ranker_takes_a_book(book, make):
    long, policy = joined([book] * 15), make()
    assert len(long.mentions) > 3000
    assert len(resolve(policy, long).mentions) == len(long.mentions)
    *_, piece = pieces_of(long, long.mentions, cuts_of(long, 100))
    assert 0 < policy.loss(piece).item() < 100


def test_the_table_of_all_antecedents_has_the_links_alone(book, monkeypatch):
    vectors = agent().encode(book.without_clusters(), book.mentions)
    table = vectors.antecedent_scores()
    assert table[:, 1:].isfinite().sum() == len(vectors.pairs)
    assert ranking_loss(table, book).item() == pytest.approx(ranking_loss(vectors, book).item())
    monkeypatch.setattr("clustercoref.agents.networks.pair_vectors._LARGEST_TABLE", 100)
    with pytest.raises(InputError, match="takes 100 mentions at most"):
        vectors.antecedent_scores()


@pytest.mark.parametrize("scoring", [("b3", "keep"), ("muc", "keep"), ("conll", "drop")])
def test_a_pieces_rewards_are_those_of_a_book_that_ends_with_it(book, scoring):
    first = next(pieces_of(book, book.mentions, cuts_of(book, 60)))
    piece, cut = (
        Lesson(text, 0, None, *scoring).roll_out(StringMatch(), 1, best_actions)
        for text in (first, book.with_clusters(first.clusters))
    )
    assert piece.mentions == cut.mentions and piece.rewards.any()
    assert piece.rewards == pytest.approx(cut.rewards)


def test_a_piece_without_pairs_has_no_loss(story):
    piece = next(pieces_of(story, story.mentions, [0, 1, len(story.tokens)]))
    assert MentionPair().loss(piece) == MentionRanker().loss(piece) == 0


def test_summing_pooling_by_hand():
    vectors, u = torch.tensor([[1.0, 0.0], [3.0, np.log(3)]]).float(), torch.arange(1.0, 7)
    pooled = SummingPooling().pool(vectors)
    wanted = [3, np.log(4), 2, np.log(3) / 2, np.log(3), np.log(2)]
    assert pooled.tolist() == pytest.approx(wanted)
    assert SummingPooling().shares(vectors, u).sum().item() == pytest.approx((pooled @ u).item())


def test_a_books_shares_add_up_to_its_scores(book):
    for step in record(agent(pooling=SummingPooling()), book).steps[::10]:
        for score, shares in zip(step.scores[1:], step.shares, strict=True):
            parts = np.sum(shares.values) + shares.other_pairs + shares.cluster_features
            assert parts == pytest.approx(score, abs=1e-4)


@pytest.mark.parametrize("reward", ["b3", "conll"])
def test_pieces_make_the_merges_of_the_whole_game_and_earn_its_score(book, reward):
    policy, taken = agent(), []
    with evaluating(policy):
        whole = roll_out([encode_document(policy, book)], reward=reward)
        for piece in pieces_of(book, book.mentions, cuts_of(book, 60)):
            assert max(span.start for span in piece.mentions) < piece.piece.tokens.stop
            played = Lesson(piece, 0, None, reward).roll_out(policy, 1, best_actions)
            taken += played.links_taken(0)
            assert np.allclose(
                replayed_scores(played)[:, 0], [m.scores[0, 0] for m in played.moves]
            )
    assert len(piece.piece.anaphors(book.mentions)) <= 61 and taken == whole.links_taken(0)
    assert played.episodes.offers.states()[0].clusters == whole.episodes.offers.states()[0].clusters
    assert played.episodes.scores == pytest.approx(whole.episodes.scores)
    finals = swapped_scores(played, Lesson(piece, 0, None, reward))
    assert finals[np.arange(len(finals)), played.actions[:, 0]] == pytest.approx(
        whole.episodes.scores[0]
    )


def test_a_piece_costs_the_same_in_a_longer_book(book):
    def saved_for_backward(copies):
        long, sizes = joined([book] * copies), []
        *_, piece = pieces_of(long, long.mentions, [0, len(long.tokens) - 300, len(long.tokens)])
        table = torch.randn(len(long.tokens), 32)

        class Frozen(HashedEncoder):
            def at(self, document, offsets):
                return table[offsets]

        policy = ClarkManning(PairNetwork(Frozen(), 16, 8, 16, 8))
        with torch.autograd.graph.saved_tensors_hooks(lambda t: sizes.append(t.numel()), print):
            policy.loss(piece)
        return sum(sizes)

    assert saved_for_backward(40) < 1.2 * saved_for_backward(10)


def test_a_detector_scores_a_piece_as_it_does_the_whole(book, monkeypatch):
    policy, detector = agent(), LearnedDetector(threshold=0.001, size=16).eval()
    attach_detector(policy, detector)
    cuts, mentions = cuts_of(book, 60), book.mentions
    pieces = list(pieces_of(book, mentions, cuts))
    total = sum(detector.loss(piece) * len(piece.piece.anaphors(book.mentions)) for piece in pieces)
    assert total.item() == pytest.approx(detector.loss(book).item() * len(mentions), rel=1e-4)
    whole = detector.log_probabilities(book, mentions)
    assert torch.allclose(
        detector.log_probabilities(pieces[-1], mentions[::9]), whole[::9], atol=1e-4
    )
    monkeypatch.setattr("clustercoref.agents.detectors.learned._BLOCK", 777)
    assert torch.allclose(detector.log_probabilities(book, mentions), whole, atol=1e-4)


@pytest.mark.parametrize("learner", ["LearningToSearch", "PPO"])
def test_training_in_pieces_resumes_exactly(book, sample_dev, tmp_path, learner):
    def run(folder, epochs):
        settings = {"piece_size": 80, "pretrain_epochs": 1, "epochs": epochs, "learner": learner}
        data = {"train": [book, sample_dev[1]], "dev": sample_dev[:1]}
        return train(load_config("sample", settings), tmp_path / folder, True, data=data).history

    run("stopped", 1)
    resumed, straight = run("stopped", 2), run("straight", 2)
    assert straight[0]["updates"] == 1 + -(-len(book.mentions) // 80)
    assert [epoch["train"] for epoch in resumed] == [epoch["train"] for epoch in straight]


def test_a_policy_that_cannot_take_pieces_says_so(refusal):
    flags = ["--config", "sample", "--policy", "EndToEnd", "--piece_size", "10"]
    assert "EndToEnd does not train in pieces" in refusal("train", *flags)


def test_past_the_limit_nothing_is_started(refusal, book, tmp_path, monkeypatch):
    write_documents([book], tmp_path / "book.jsonl")
    monkeypatch.setattr("clustercoref.formats.text.MAX_TOKENS", 1000)
    data = ["--data.train", "book.jsonl", "--data.dev", "book.jsonl"]
    assert "the limit is 1,000" in refusal("train", "--out", "run", *data)
    assert not (tmp_path / "run").exists()
    for command in ("evaluate", "inspect"):
        assert "the limit is 1,000" in refusal(command, "--model", "oracle", "--data", "book.jsonl")


def test_the_recall_of_the_offers_is_reported_by_distance():
    document = after_many_others("[Ann]1 [she]1 [a fox]0", "[Ann]1 [the beast]0")
    found = breakdown(StringMatch(), [document])["on_offer"]
    assert found["1 to 9"] == {"anaphors": 1, "recall": 1}
    assert found["300 to 2,999"] == {"anaphors": 2, "recall": 0.5}
    assert found["all"]["anaphors"] == 3 and found["10 to 49"]["recall"] is None


def test_the_main_entities_come_with_their_names_and_counts(cli, tmp_path):
    text = "[it]3 [it]3 [Ann Lee]1 [she]1 [Ann]1 [the cook]1 [Ann]1 [a cat]2 [it]2 [the cat]2"
    document = parse_brackets(text)

    found = Resolver(Oracle(document.clusters)).predict(document, mentions=document.mentions)
    assert found.entities() == [
        (1, 5, (("Ann", 2), ("Ann Lee", 1))),
        (2, 3, (("a cat", 1), ("the cat", 1))),
        (0, 2, (("it", 2),)),
    ]
    document = parse_brackets("[I]1 " * 200 + "[Bo]1")
    [narrator] = (
        Resolver(Oracle(document.clusters)).predict(document, mentions=document.mentions).entities()
    )
    assert narrator.names == (("I", 200),)
    (tmp_path / "t.txt").write_text("We met Bo and Ann. I like Ann, and Bo likes Ann.")
    lines = cli(
        "predict", "t.txt", "--model", "string-match", "--detector", "rules", "--entities"
    ).out.splitlines()
    assert [line.split() for line in lines[2:]] == [["Ann", "(3)", "3"], ["Bo", "(2)", "2"]]
