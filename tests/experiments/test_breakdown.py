import json

import pytest

from clustercoref import parse_brackets
from clustercoref.agents import Oracle, RandomPolicy, StringMatch
from clustercoref.envs import Offers, State
from clustercoref.envs.core.agendas import AGENDAS
from clustercoref.experiments import breakdown, evaluate


def causes(result):
    return {cause: tuple(n.values()) for cause, n in result["causes"].items() if any(n.values())}


@pytest.mark.parametrize("agenda", AGENDAS)
def test_the_totals_are_muc_and_every_error_has_one_cause(sample_dev, agenda):
    def noisy(document):
        gold = next(d for d in sample_dev if d.id == document.id)
        return [*gold.mentions[1::3], *gold.mentions[2::3], (1, 4), (5, 9)]

    policy = RandomPolicy()
    policy.agenda, policy.max_candidates = agenda, 3
    result = breakdown(policy, sample_dev, mentions=noisy)
    links, muc = result["links"], evaluate(policy, sample_dev, mentions=noisy).scores["muc"]
    total = links["all"]
    assert (total["recall"], total["precision"]) == pytest.approx(muc[:2])
    for side, error in (("gold", "missed"), ("made", "wrong")):
        assert sum(n[error] for n in result["causes"].values()) == total[side] - total["right_gold"]
        for word in ("match", "sentence"):
            assert sum(n[side] for group, n in links.items() if word in group) == total[side]
    oracle = Oracle()
    oracle.agenda, oracle.max_candidates = agenda, 3
    assert result["oracle"] == evaluate(oracle, sample_dev, mentions=noisy).scores.as_dict()


def test_no_step_lists_the_members_of_a_cluster(monkeypatch):
    """That would take time with the square of a cluster's size."""
    monkeypatch.delattr(Offers, "pairs")
    monkeypatch.delattr(State, "candidates")
    result = breakdown(StringMatch(), [parse_brackets("[he]1 " * 50)])
    assert result["oracle"]["conll"] == result["links"]["all"]["recall"] == 1


def test_each_cause():
    men = parse_brackets("[Al]1 said [he]1 won .\n[Bo]2 said [he]2 lost .")
    assert causes(breakdown(StringMatch(), [men])) == {"passed": (1, 0), "chose_wrongly": (1, 1)}
    without_al = breakdown(Oracle(), [men], mentions=lambda _: men.mentions[1:])
    assert causes(without_al) == {"detection": (1, 0)}
    spurious = breakdown(StringMatch(), [men], mentions=lambda _: [(1, 2), (6, 7)])
    assert causes(spurious) == {"detection": (2, 1)}

    class OneLink(StringMatch):
        def links_of(self, encoded):
            return [(3, 1, 1.0)]

    pruned = breakdown(OneLink(), [men])
    assert causes(pruned) == {"not_offered": (2, 1)}
    assert pruned["oracle"]["muc"]["recall"] == 0


def test_the_groups_of_anaphors():
    text = "As [she]1 left , [Ann Lee]1 met [a cat]2 .\n[Lee]1 fed [the pet]2 .\nNo .\n[Lee]1 ran ."
    links = breakdown(StringMatch(), [parse_brackets(text)])["links"]
    assert {group: (n["gold"], n["recall"]) for group, n in links.items() if n["gold"]} == {
        "all": (4, 0.25),
        "name": (3, 1 / 3),
        "name, string match": (1, 1),
        "name, head match": (1, 0),
        "name, no match": (1, 0),
        "nominal": (1, 0),
        "nominal, no match": (1, 0),
        "same sentence": (1, 0),
        "1 sentence": (2, 0),
        "2 to 4 sentences": (1, 1),
        "cataphora": (1, 0),
    }


def test_the_command_prints_a_table_or_json(cli, sample_dev):
    flags = ["evaluate", "--model", "string-match", "--data", "sample", "--breakdown"]
    assert json.loads(cli(*flags, "--json").out)["breakdown"] == breakdown(
        StringMatch(), sample_dev
    )
    assert "the policy passed" in cli(*flags).out


def test_third_person_accuracy_judges_the_link_that_was_taken():
    text = parse_brackets("[Al]1 said [he]1 won .\n[He]1 saw [me]3 .\n[Bo]2 said [he]2 saw [me]3 .")
    assert breakdown(StringMatch(), [text])["third_person"] == {"pronouns": 3, "accuracy": 1 / 3}
    assert breakdown(Oracle(), [text])["third_person"]["accuracy"] == 1
