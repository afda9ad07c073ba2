"""Plays a policy that was written against `Policy` as a `BatchPolicy`."""

import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from clustercoref.agents.core.policy import BatchPolicy
from clustercoref.agents.core.released import ActionScores, MergeShares, Policy
from clustercoref.agents.core.scores import as_array, fault
from clustercoref.document import Document, Span
from clustercoref.envs import Offers, State
from clustercoref.envs.core.boards import AnyLinks
from clustercoref.errors import InputError

_RELEASED = ("prepare", "action_scores", "episode_scores", "merge_shares")
_NOTE = "_clustercoref_prepared"  # on the policy, beside what it keeps itself


class _Prepared(NamedTuple):
    text: tuple[Document, tuple[Span, ...]]
    kept: dict[str, int]  # the ids of the attributes that `prepare` set


class Adapter(BatchPolicy[AnyLinks | None]):
    def __init__(self, policy: Policy) -> None:
        self._policy = policy

    def encode(self, document: Document, mentions: tuple[Span, ...]) -> AnyLinks | None:
        attributes = vars(self._policy)
        before, links = dict(attributes), self._policy.prepare(document, mentions)
        kept = {n: id(v) for n, v in attributes.items() if before.get(n, _NOTE) is not v}
        attributes[_NOTE] = _Prepared((document, mentions), kept)
        return links

    def links_of(self, encoded: AnyLinks | None) -> AnyLinks | None:
        return encoded

    def scores(self, encoded: object, offers: Offers) -> Any:
        rows = self.rows(offers.states())
        torch = sys.modules.get("torch")
        if torch and all(isinstance(row, torch.Tensor) for row in rows):
            flat = torch.cat(rows)
            mask = torch.tensor(offers.action_mask, device=flat.device)
            return flat.new_zeros(mask.shape).masked_scatter(mask, flat)
        scores = np.zeros(offers.action_mask.shape)
        scores[offers.action_mask] = np.concatenate(list(map(as_array, rows)))
        return scores

    def shares(self, encoded: object, state: State) -> MergeShares:
        return self._policy.merge_shares(state)

    def rows(self, states: Sequence[State]) -> list[ActionScores]:
        """One state's `action_scores`, or several states' `episode_scores`, checked for shape."""
        policy = self._policy
        self._check_prepared(states)
        if len(states) == 1:
            method, rows = "action_scores", [policy.action_scores(states[0])]
        else:
            method, rows = "episode_scores", list(policy.episode_scores(states))
        if len(rows) != len(states):
            raise fault(
                policy, method, states[0], f"gave {len(rows)} rows for {len(states)} states"
            )
        for state, row in zip(states, rows, strict=True):
            try:
                shape = as_array(row).shape
            except (TypeError, ValueError):
                cause = f"gave a {type(row).__name__} that is not a row of numbers"
                raise fault(policy, method, state, cause) from None
            if shape != (actions := 1 + len(state.links),):
                found = f"{shape[0]} scores" if len(shape) == 1 else f"the shape {shape}"
                cause = f"gave {found}, not {actions} scores: one for pass, then one per candidate"
                raise fault(policy, method, state, cause)
        return rows

    def _check_prepared(self, states: Sequence[State]) -> None:
        attributes = vars(self._policy)
        last: _Prepared | None = attributes.get(_NOTE)
        # If it keeps nothing, any state will do. If its attributes have changed, its caller has
        # prepared it again.
        if not (last and last.kept) or any(
            id(attributes.get(n)) != i for n, i in last.kept.items()
        ):
            return
        for state in states:
            if (state.document, state.mentions) != last.text:
                raise InputError(
                    f"{type(self._policy).__name__} keeps one document on itself, and was prepared "
                    f"for {last.text[0].id!r} after these states of {state.document.id!r} were "
                    "played. Call its `prepare` again, or make it a BatchPolicy"
                )


def as_batch_policy(policy: Policy) -> BatchPolicy[Any]:
    """A BatchPolicy that overrides one of the released methods is adapted too."""
    if isinstance(policy, BatchPolicy) and all(
        getattr(getattr(policy, name), "__func__", None) is getattr(BatchPolicy, name)
        for name in _RELEASED
    ):
        return policy
    return Adapter(policy)
