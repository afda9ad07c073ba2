"""What a policy sees. There is no gold anywhere in it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clustercoref.document import Document, Span
from clustercoref.envs.agendas import Cluster
from clustercoref.envs.links import Link
from clustercoref.errors import InputError
from clustercoref.traits.clusters import cluster_features
from clustercoref.traits.features import pair_features
from clustercoref.traits.mentions import MentionTraits, mention_traits

Features = Callable[["State"], Any]  # anything that numpy reads as [actions, width]
Observation = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Setting:
    """What all states of an episode share."""

    document: Document
    mentions: tuple[Span, ...]
    max_candidates: int
    features: Features

    @cached_property
    def traits(self) -> MentionTraits:
        return mention_traits(self.document, self.mentions)

    @cached_property
    def without_syntax(self) -> "Setting":
        return replace(self, document=self.document.without_syntax())


@dataclass(frozen=True, eq=False)
class State:
    """An immutable snapshot. Action 0 is pass, and action k merges `candidates[k - 1]`.

    A cluster is a tuple of indices into `mentions`. A candidate is the anaphor's cluster and the
    antecedent's, and `links` holds the pair of mentions that put each candidate on offer.
    """

    candidates: tuple[tuple[Cluster, Cluster], ...]
    links: tuple[Link, ...]
    _setting: Setting = field(repr=False)
    # The episode only appends to this list, so a length is all that a snapshot needs.
    _merges: Sequence[tuple[int, int]] = field(repr=False)
    _merge_count: int = field(repr=False)

    @property
    def document(self) -> Document:
        return self._setting.document

    @property
    def mentions(self) -> tuple[Span, ...]:
        return self._setting.mentions

    def without_syntax(self) -> "State":
        return replace(self, _setting=self._setting.without_syntax)

    @cached_property
    def clusters(self) -> tuple[Cluster, ...]:
        members = {mention: [mention] for mention in range(len(self.mentions))}
        for kept, gone in self._merges[: self._merge_count]:
            members[kept] += members.pop(gone)
        return tuple(tuple(sorted(cluster)) for cluster in members.values())

    @cached_property
    def observation(self) -> Observation:
        """A row of `features` per action, padded with zeros, and the `action_mask`."""
        return self.observe(self._setting.features)

    def observe(self, features: Features) -> Observation:
        """The observation that an environment with these features would give."""
        actions, slots = 1 + len(self.candidates), 1 + self._setting.max_candidates
        rows = np.asarray(features(self), dtype=np.float32)
        if rows.ndim != 2 or len(rows) != actions or not np.isfinite(rows).all():
            raise InputError(
                f"features must give {actions} rows of finite numbers, one for pass and one per "
                f"candidate; they gave the shape {rows.shape}"
            )
        padded = np.zeros((slots, rows.shape[1]), dtype=np.float32)
        padded[:actions] = rows
        mask = (np.arange(slots) < actions).astype(np.int8)
        padded.flags.writeable = mask.flags.writeable = False
        return {"features": padded, "action_mask": mask}

    @cached_property
    def cluster_features(self) -> NDArray[np.float32]:
        """A row per candidate: the two clusters' sizes, agreement, names, speakers and recency."""
        anaphors = [link.anaphor for link in self.links]
        return cluster_features(self._setting.traits, self.candidates, anaphors)

    @cached_property
    def link_features(self) -> NDArray[np.float32]:
        """A row per candidate: distances, matches and agreement of the two linked mentions."""
        ends = (np.fromiter(map(itemgetter(end), self.links), np.int64) for end in (0, 1))
        return pair_features(self._setting.traits, *ends).astype(np.float32)
