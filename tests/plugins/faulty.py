"""Classes with the mistakes that a user makes."""

from torch import nn

from clustercoref.agents import BatchPolicy, MentionRanker, Pooling, StringMatch


class Typo(BatchPolicy):
    def scores(self, encoded, offers):
        return offers.candidate


class NoModule(StringMatch):
    def __init__(self):
        self.layer = nn.Linear(2, 1)


class Pairs(StringMatch):
    def links_of(self, encoded):
        return [(1, 0), (2, 1), (3, 2)]


class ShortRows(MentionRanker):
    def scores(self, encoded, offers):
        return super().scores(encoded, offers)[:, : -1 if len(offers) > 1 else None]


class NoPool(Pooling):
    pass
