import json
import subprocess
import sys
from dataclasses import replace
from math import inf

import networkx as nx
import pytest
from hypothesis import given, strategies as st

from clustercoref import Document, InputError
from clustercoref.agents import ClarkManning, Oracle, RandomPolicy, StringMatch, record, resolve
from clustercoref.envs import merge_forest, read_trajectory, write_graphml, write_trajectory
from clustercoref.envs.core.agendas import AGENDAS
from clustercoref.metrics import score_clusters


def wandering(agenda="left-to-right"):
    policy = RandomPolicy(seed=2)
    policy.agenda, policy.max_candidates = agenda, 2
    return policy


@pytest.mark.parametrize("reward", ["b3", "conll"])
@pytest.mark.parametrize("agenda", AGENDAS)
def test_a_saved_trajectory_replays_to_the_same_clusters_and_rewards(
    story, tmp_path, agenda, reward
):
    played = record(wandering(agenda), story, reward=reward)
    write_trajectory(played, tmp_path / "t.json")
    saved = read_trajectory(tmp_path / "t.json")
    assert saved == played == saved.replay()
    assert story.with_clusters(saved.clusters) == resolve(wandering(agenda), story)
    final = score_clusters(story.clusters, saved.clusters).f1(reward)
    assert saved.final_score == pytest.approx(final)
    assert saved.first_score + sum(step.reward for step in saved.steps) == pytest.approx(final)
    assert saved.replay("muc") == record(wandering(agenda), story, reward="muc")


def test_the_reward_of_an_action_not_taken_is_what_forcing_it_earns(story):
    played = record(wandering(), story)
    for number, step in enumerate(played.steps, start=1):
        for action, reward in enumerate(step.rewards):
            forced = record(wandering(), story, force={number: action})
            before = [forced.first_score, *(s.score for s in forced.steps)][number - 1]
            assert forced.steps[: number - 1] == played.steps[: number - 1]
            assert forced.steps[number - 1].score - before == pytest.approx(reward)


def test_an_agents_trajectory_replays_without_torch(story, tmp_path):
    played = record(ClarkManning(), story)
    write_trajectory(played, tmp_path / "t.json")
    assert read_trajectory(tmp_path / "t.json") == played
    program = """
import sys
from clustercoref.experiments.cli import main
assert main(["inspect", "t.json", "--reward", "lea", "--html", "t.html"]) == 0
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)


def test_actions_that_were_ruled_out_survive_saving(story, tmp_path):
    class Passes(StringMatch):
        def scores(self, encoded, offers):
            return [[0] + [-inf] * offers.width] * len(offers)

    played = record(Passes(), story)
    write_trajectory(played, tmp_path / "t.json")
    assert read_trajectory(tmp_path / "t.json") == played
    assert played.steps[0].probabilities == [1, 0]


def test_the_forest_has_a_tree_per_cluster(story, tmp_path):
    hostile = Document("<&\x00>", ["<b>\x1b", *story.tokens[1:]], story.sentences, story.clusters)
    played = record(Oracle(), hostile)
    forest = merge_forest(played)
    assert nx.is_branching(forest) and {degree for _, degree in forest.out_degree} == {0, 2}
    trees = [map(forest.nodes.get, tree) for tree in nx.weakly_connected_components(forest)]
    spans = [[(node["start"], node["end"]) for node in tree if "text" in node] for tree in trees]
    assert hostile.with_clusters(spans) == hostile
    write_graphml(played, tmp_path / "f.graphml")
    read = nx.read_graphml(tmp_path / "f.graphml")
    assert dict(read.nodes) == dict(forest.nodes) and set(read.edges) == set(forest.edges)


@pytest.fixture(scope="module")
def saved(tmp_path_factory, sample_dev):
    path = tmp_path_factory.mktemp("trajectory") / "t.json"
    write_trajectory(record(ClarkManning(max_candidates=2), sample_dev[0]), path)
    return path


def test_a_newer_format_is_refused_by_name(saved, tmp_path):
    (tmp_path / "new.json").write_text(
        json.dumps(json.loads(saved.read_text()) | {"format_version": 2})
    )
    with pytest.raises(InputError, match=r"new\.json: it has format version 2"):
        read_trajectory(tmp_path / "new.json")


def test_a_step_that_merges_a_cluster_with_itself_is_refused(story, tmp_path):
    played = record(Oracle(), story)
    last = played.steps[-1]
    looping = last._replace(links=((2, 0), *last.links[1:]))
    write_trajectory(replace(played, steps=(*played.steps[:-1], looping)), tmp_path / "t.json")
    with pytest.raises(InputError, match="step 9 offers to merge a cluster with itself"):
        read_trajectory(tmp_path / "t.json")


@given(st.data())
def test_a_damaged_trajectory_is_refused_or_replays(saved, data):
    root = parent = json.loads(saved.read_text())
    while True:
        key = data.draw(
            st.sampled_from(list(parent if isinstance(parent, dict) else range(len(parent))))
        )
        if not (
            isinstance(parent[key], dict | list) and parent[key] and data.draw(st.integers(0, 4))
        ):
            break
        parent = parent[key]
    parent[key] = data.draw(st.sampled_from([None, -1, 0, 10**6, 0.5, "x", [], {}, [[0, 0]]]))
    path = saved.with_name("damaged.json")
    path.write_text(json.dumps(root))
    try:
        trajectory = read_trajectory(path)
    except InputError as error:
        assert str(error).startswith(str(path))
    else:
        assert len(trajectory.replay("b3").steps) == len(root["steps"])
