"""Classes as a user would write them, outside the package."""

import os
from pathlib import Path

import torch
from torch import nn

from clustercoref.agents import BatchPolicy, Encoder, Learner, MentionDetector, Supervised, Update


class SameWords(BatchPolicy):
    def encode(self, document, mentions):
        return [document.text(span) for span in mentions]

    def scores(self, words, offers):
        table = torch.full(offers.action_mask.shape, 0.5)
        for row, state in zip(table, offers.states(), strict=True):
            for action, (a, b) in enumerate(state.candidates, start=1):
                row[action] = any(words[i] == words[j] for i in a for j in b)
        return table


class Lengths(Encoder):
    def __init__(self, size: int = 4):
        super().__init__()
        self.size, self.table = size, nn.Embedding(20, size)

    def forward(self, document):
        return self.table(torch.tensor([min(len(token), 19) for token in document.tokens]))


class Scaled(Learner):
    def __init__(self, factor: float = 1.0):
        super().__init__()
        self.factor = factor

    def updates(self, policy, lesson):
        yield Update(self.factor * policy.loss(lesson.document), {"factor": self.factor})


class Fragile(Supervised):
    """Dies while the file that it names exists."""

    def __init__(self, file: str = "none"):
        super().__init__()
        self.file = file

    def updates(self, policy, lesson):
        if Path(self.file).exists():
            os._exit(9)
        yield from super().updates(policy, lesson)


class Capitals(MentionDetector):
    def find(self, document):
        return [(i, i + 1) for i, token in enumerate(document.tokens) if token.istitle()]
