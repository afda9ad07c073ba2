"""Which anaphors a policy misses or gets wrong, and why.

A mention is resolved if its cluster has an earlier mention, and rightly resolved if one of those is
of its gold entity. So over all mentions, precision and recall are those of MUC.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, pairwise
from typing import Any

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from clustercoref.agents import BatchPolicy, Oracle, Playthrough, evaluating
from clustercoref.agents.core.encoding import encode_document, encoding_of
from clustercoref.agents.core.expecting import ExpectedReward, deciding_game
from clustercoref.agents.core.loop import roll_out
from clustercoref.agents.core.model import Mentions, can_drop, detector_for, in_language_of
from clustercoref.agents.core.oracle import entities_of
from clustercoref.agents.core.playthrough import greedy, play_through
from clustercoref.document import Clusters, Document, Span, in_text_order
from clustercoref.envs import Offers
from clustercoref.envs.core.boards import AnyLinks
from clustercoref.experiments.evaluation.gold import gold_for
from clustercoref.experiments.evaluation.scoring import evaluate
from clustercoref.features.languages import lexicon_of
from clustercoref.features.mentions import KINDS, PRONOUN, MentionTraits
from clustercoref.features.words import fold
from clustercoref.terminal import progress

_MATCHES = ("string match", "head match", "no match")
_DISTANCES = {0: "same sentence", 1: "1 sentence", 2: "2 to 4 sentences", 5: "5 or more sentences"}
_GROUPS = (
    "all",
    *(group for kind in KINDS for group in (kind, *(f"{kind}, {match}" for match in _MATCHES))),
    *_DISTANCES.values(),
    "cataphora",
)
_CAUSES = ("detection", "not_offered", "passed", "chose_wrongly")
_MENTIONS_BACK = {
    1: "1 to 9",
    10: "10 to 49",
    50: "50 to 299",
    300: "300 to 2,999",
    3000: "3,000 or more",
}


def breakdown(
    policy: BatchPolicy,
    documents: Sequence[Document],
    singletons: str | None = None,
    mentions: Mentions = None,
    *,
    allow_seen: bool = False,
    unlabelled: str | None = None,
) -> dict[str, Any]:
    """What `evaluate --breakdown --json` prints under "breakdown"."""
    documents, singletons, _ = gold_for(
        policy, documents, singletons, mentions, allow_seen, unlabelled
    )
    mentions = detector_for(policy, mentions) or "gold"
    counts: Counter[tuple[str, str]] = Counter()
    pronouns: list[bool] = []
    with evaluating(policy):
        oracle = _OracleInPlaceOf(policy)
        ceiling = evaluate(
            oracle, documents, singletons, mentions, allow_seen=allow_seen, unlabelled=unlabelled
        )
    for document, by_oracle in zip(
        progress(documents, "analysing"), ceiling.documents, strict=True
    ):
        document = in_language_of(policy, document)
        with evaluating(policy):
            game = deciding_game(encode_document(policy, document, mentions))
            played = play_through(partial(roll_out, [game], 1), greedy)
        offers = _last_right_offers(document, played)
        if isinstance(game.policy, ExpectedReward):
            in_draws = _rightly_resolved(document.clusters, by_oracle.clusters)
            offers = _outcomes(played, offers, in_draws)
        counts.update(_anaphor_counts(document, played.episode.clusters))
        counts.update(_cause_counts(document, played, offers))
        pronouns += _third_person_answers(document, played)
    offered = Counter(chain(*map(_offer_counts, documents, ceiling.documents)))

    def recall(distance: str) -> dict[str, Any]:
        found = offered[distance, True]
        anaphors = found + offered[distance, False]
        return {"anaphors": anaphors, "recall": found / anaphors if anaphors else None}

    def side(group: str, name: str, measure: str) -> dict[str, Any]:
        total, right = counts[group, name], counts[group, f"right {name}"]
        return {name: total, f"right_{name}": right, measure: right / total if total else None}

    return {
        "links": {g: side(g, "gold", "recall") | side(g, "made", "precision") for g in _GROUPS},
        "causes": {c: {e: counts[c, e] for e in ("missed", "wrong")} for c in _CAUSES},
        "third_person": {
            "pronouns": len(pronouns),
            "accuracy": sum(pronouns) / len(pronouns) if pronouns else None,
        },
        "on_offer": {distance: recall(distance) for distance in ("all", *_MENTIONS_BACK.values())},
        "oracle": ceiling.scores.as_dict(),
    }


class _OracleInPlaceOf(Oracle):
    def __init__(self, policy: BatchPolicy) -> None:
        super().__init__(drop=can_drop(policy))
        self._policy, self.agenda = policy, policy.agenda
        self.max_candidates, self._language = policy.max_candidates, policy._language
        self.links_per_mention = policy.links_per_mention

    def encode(self, document: Document, mentions: tuple[Span, ...]) -> Any:
        links = self._policy.links_of(encoding_of(self._policy, document, mentions))  # no gold
        return super().encode(document, mentions), links

    def links_of(self, encoded: Any) -> AnyLinks | None:
        links: AnyLinks | None = encoded[1]
        return links

    def scores(self, encoded: Any, offers: Offers) -> Any:
        """Its own clusters never mix entities, so a link's two mentions speak for all pairs."""
        entities, scores = encoded[0], np.full(offers.action_mask.shape, 0.5)
        scores[:, 1 : 1 + offers.width] = entities[offers.anaphors] == entities[offers.antecedents]
        scores[:, 1 + offers.width :] = entities[offers.current, None] < 0  # drop, if there is one
        return scores


def _previous(clusters: Iterable[Iterable[Span]]) -> dict[Span, Span]:
    """For each resolved mention, the one before it in its cluster."""
    return {span: before for spans in clusters for before, span in pairwise(in_text_order(spans))}


def _resolved_among(clusters: Clusters, kept: set[Span]) -> Collection[Span]:
    return _previous(map(kept.intersection, clusters))


def _rightly_resolved(gold: Clusters, found: Clusters) -> Collection[Span]:
    entity_of = {span: entity for entity, spans in enumerate(gold) for span in spans}
    shared = defaultdict(list)
    for number, spans in enumerate(found):
        for span in spans:
            if span in entity_of:
                shared[number, entity_of[span]].append(span)
    return _previous(shared.values())


def _offer_counts(document: Document, by_oracle: Document) -> Iterator[tuple[str, bool]]:
    """The oracle resolves an anaphor rightly whenever a right cluster is on offer."""
    right = _rightly_resolved(document.clusters, by_oracle.clusters)
    place = {span: i for i, span in enumerate(document.mentions)}
    for span, before in _previous(document.clusters).items():
        least = max(k for k in _MENTIONS_BACK if k <= place[span] - place[before])
        yield from (("all", span in right), (_MENTIONS_BACK[least], span in right))


def _anaphor_counts(document: Document, found: Clusters) -> Iterator[tuple[str, str]]:
    right = _rightly_resolved(document.clusters, found)
    spans = in_text_order({span for cluster in document.clusters + found for span in cluster})
    traits, index = MentionTraits(document, spans), {span: i for i, span in enumerate(spans)}
    for side, clusters in (("gold", document.clusters), ("made", found)):
        for cluster in clusters:
            for anaphor, group in _groups(traits, sorted(index[span] for span in cluster)):
                yield group, side
                if spans[anaphor] in right:
                    yield group, f"right {side}"


def _groups(t: MentionTraits, cluster: list[int]) -> Iterator[tuple[int, str]]:
    """Each mention but the first, with each group that it counts in."""
    texts, heads, kinds = set(), set(), set()  # of the mentions before it
    for before, anaphor in pairwise(cluster):
        texts.add(t.text_id[before])
        heads.add(t.head_id[before])
        kinds.add(t.kind[before])
        match = [t.text_id[anaphor] in texts, t.head_id[anaphor] in heads, True].index(True)
        distance = max(k for k in _DISTANCES if k <= t.sentence[anaphor] - t.sentence[before])
        kind = KINDS[t.kind[anaphor]]
        for group in ("all", kind, f"{kind}, {_MATCHES[match]}", _DISTANCES[distance]):
            yield anaphor, group
        if t.kind[anaphor] != PRONOUN and kinds == {PRONOUN}:
            yield anaphor, "cataphora"


def _third_person_answers(document: Document, played: Playthrough) -> list[bool]:
    """For each such gold pronoun with an earlier mention: was it given one of its own entity?

    The answer is the link by which it was first merged, or else its cluster's nearest earlier one.
    """
    spans = played.episode.state.mentions
    answers = _previous(played.episode.clusters)
    merges = (step for step in reversed(played.steps) if 0 < step.action <= len(step.state.links))
    taken = (step.state.links[step.action - 1] for step in merges)
    answers |= {spans[anaphor]: spans[antecedent] for anaphor, antecedent, _ in taken}
    return [
        answers.get(span) in cluster
        for cluster in map(set, document.clusters)
        for span in in_text_order(cluster)[1:]
        if (pronoun := lexicon_of(document).pronouns.get(fold(document.text(span))))
        and pronoun.person == 3
    ]


def _cause_counts(
    document: Document, played: Playthrough, last_offers: dict[int, str]
) -> Iterator[tuple[str, str]]:
    gold, found = document.clusters, played.episode.clusters
    right = _rightly_resolved(gold, found)
    index = {span: i for i, span in enumerate(played.episode.state.mentions)}
    detected = _resolved_among(gold, set(chain(*found)))  # and not dropped
    real = _resolved_among(found, set(document.mentions))
    resolved = _previous(found)
    missed = {
        span: last_offers.get(index[span], "not_offered") if span in detected else "detection"
        for span in _previous(gold).keys() - right
    }
    yield from ((cause, "missed") for cause in missed.values())
    for span in resolved.keys() - right:
        if span not in real:
            yield "detection", "wrong"
        elif missed.get(span) in ("detection", "not_offered"):
            yield missed[span], "wrong"
        else:
            yield "chose_wrongly", "wrong"


def _outcomes(
    played: Playthrough, offered: Collection[int], offered_in_draws: Collection[Span]
) -> dict[int, str]:
    """The draws make most choices, so there is no step to blame. Only the outcome counts."""
    resolved = _previous(played.episode.clusters)
    return {
        i: "chose_wrongly" if span in resolved else "passed"
        for i, span in enumerate(played.episode.state.mentions)
        if i in offered or span in offered_in_draws
    }


def _last_right_offers(document: Document, played: Playthrough) -> dict[int, str]:
    """By mention: what was done at its last offer to join an earlier one of its entity."""
    entities = entities_of(document.clusters, played.episode.state.mentions).tolist()
    # Each mention's cluster: by entity, its earliest mention there. No other lacks an earlier one.
    clusters = [{entity: mention} for mention, entity in enumerate(entities)]
    roots, found = DisjointSet(range(len(entities))), {}
    for state, _, action, _ in played.steps:
        for i, j, _ in state.links:
            ours, theirs = clusters[roots[i]], clusters[roots[j]]
            for entity in ours.keys() & theirs.keys():
                found[max(ours[entity], theirs[entity])] = "chose_wrongly" if action else "passed"
        if 0 < action <= len(state.links):
            i, j, _ = state.links[action - 1]
            small, large = sorted((clusters[roots[i]], clusters[roots[j]]), key=len)
            large |= {
                entity: min(first, large.get(entity, first)) for entity, first in small.items()
            }
            roots.merge(i, j)
            clusters[roots[i]] = large
    return found
