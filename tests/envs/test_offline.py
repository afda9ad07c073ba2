import minari
import numpy as np
import pytest

from clustercoref import InputError
from clustercoref.agents import StringMatch, record
from clustercoref.envs import Prepared, write_minari
from clustercoref.metrics.definitions import METRICS


@pytest.fixture(autouse=True)
def _own_datasets(tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))


def assert_replays(stored, env, document):
    seen, info = env.reset(options={"document": document.id})
    for step, action in enumerate(stored.actions):
        np.testing.assert_equal(seen["features"], stored.observations["features"][step])
        assert info["score"] == stored.infos["score"][step]
        seen, reward, ended, _, info = env.step(action)
        assert (reward, ended) == (pytest.approx(stored.rewards[step]), stored.terminations[step])
    assert info["score"] == stored.infos["score"][-1]


@pytest.mark.parametrize("agenda", ["left-to-right", "best-first"])
def test_the_recovered_environment_plays_the_stored_episodes(story, sample_dev, agenda):
    policy, documents = StringMatch(), [story, sample_dev[0], story]
    policy.agenda = agenda
    played = [record(policy, d, sample=1, reward="lea", singletons="drop") for d in documents]
    write_minari(played, "coref/strings-v0")
    dataset = minari.load_dataset("coref/strings-v0")
    env = dataset.recover_environment()
    assert env.observation_space == dataset.observation_space
    assert env.unwrapped.documents == (story, sample_dev[0])
    for stored, trajectory in zip(dataset, played, strict=True):
        assert_replays(stored, env, trajectory.document)
        taken = [step.probabilities[step.action] for step in trajectory.steps]
        assert stored.infos["probability"].tolist() == [1, *taken]
    other = dataset.recover_environment(data="sample", split="dev")
    assert list(other.unwrapped.documents) == list(sample_dev)


def test_what_a_dataset_cannot_store_is_asked_for(story):
    class ToTheFirst(StringMatch):
        def links_of(self, encoded):
            return [(i, 0, 1) for i in range(1, 4)]

    own = {
        "reward": METRICS["b3"],
        "mentions": lambda text: story.mentions[:4],
        "links": lambda text, mentions: Prepared(ToTheFirst().links_of(None), encoded=7),
        "features": lambda state: [[state.offers.encoded]] * (1 + len(state.links)),
    }
    played = record(ToTheFirst(), story, mentions=own["mentions"], reward=own["reward"], sample=0)
    dataset = write_minari([played], "coref/own-v0", features=own["features"], links=own["links"])
    with pytest.raises(InputError, match="reward and mentions and links and features"):
        dataset.recover_environment()
    assert dataset[0].observations["features"].max() == 7
    assert_replays(dataset[0], dataset.recover_environment(**own), story)
