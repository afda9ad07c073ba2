"""A learner's own state survives resuming, or resuming is refused with the cause."""

from collections import deque
from copy import deepcopy
from random import Random

import numpy as np
import pytest
import torch
from torch import nn

from clustercoref import InputError, load_corpus
from clustercoref.agents import Learner, Update, score_matrix
from clustercoref.experiments import load_config, train


class Tethered(Learner):
    """Pulls the policy towards a copy, which it renews now and then."""

    def __init__(self):
        super().__init__()
        self._count, self._recent = 0, deque(maxlen=3)

    def updates(self, policy, lesson):
        if self._count % 4 == 0:
            self.target = deepcopy(policy).requires_grad_(False)
        self._count += 1
        states = lesson.play(policy, lambda episode, scores: 0).states
        drift = (score_matrix(policy, states) - score_matrix(self.target, states)).square().mean()
        self._recent.append(np.float32(drift.item()))
        loss = drift + policy.loss(lesson.document)
        yield Update(loss, {"recent": float(np.mean(self._recent))})


class Declaring(Learner):
    def build(self, policy):
        self.head = nn.Linear(policy.pairs.size, 1)
        self._seen = Seen()

    def get_extra_state(self):
        return {"ids": self._seen.ids, 1: (torch.ones(2), None)}

    def set_extra_state(self, state):
        assert state[1][0].tolist() == [1, 1]
        self._seen.ids = state["ids"]

    def updates(self, policy, lesson):
        self._seen.ids.append(lesson.document.id)
        own = self.head(policy.encoded_for_loss(lesson.document)[1].alone).square().mean()
        yield Update(own + policy.loss(lesson.document), {"seen": len(self._seen.ids)})


class Seen:
    def __init__(self):
        self.ids = []


class Hoarding(Learner):
    def __init__(self):
        super().__init__()
        self.games = []

    def updates(self, policy, lesson):
        self.games.append(lesson.roll_out(policy).offers)
        yield Update(policy.loss(lesson.document))


class Drawing(Learner):
    def build(self, policy):
        self.random = Random(0)

    def updates(self, policy, lesson):
        yield Update(self.random.random() * policy.loss(lesson.document))


class Late(Learner):
    def updates(self, policy, lesson):
        self.head = nn.Linear(1, 1)
        yield Update(self.head(policy.loss(lesson.document)[None])[0])


def run(folder, learner, epochs):
    config = load_config("sample", {"pretrain_epochs": 0, "epochs": epochs})
    data = {"train": load_corpus("sample", "train")[:3], "dev": load_corpus("sample", "dev")[:1]}
    return [
        epoch["train"] for epoch in train(config, folder, True, learner=learner, data=data).history
    ]


@pytest.mark.parametrize("kind", [Tethered, Declaring])
def test_it_resumes_exactly(tmp_path, kind):
    run(tmp_path / "stopped", kind(), 1)
    assert run(tmp_path / "stopped", kind(), 2) == run(tmp_path / "straight", kind(), 2)


@pytest.mark.parametrize(("kind", "lost"), [(Hoarding, "games"), (Drawing, "random")])
def test_what_cannot_be_saved_stops_a_resume_and_not_the_run(tmp_path, kind, lost):
    assert len(run(tmp_path / "run", kind(), 1)) == 1
    with pytest.raises(InputError, match=f"{lost} changes in training"):
        run(tmp_path / "run", kind(), 2)


def test_weights_that_would_never_be_trained_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"Late\.head\.weight was made after the optimiser"):
        run(tmp_path / "run", Late(), 1)
