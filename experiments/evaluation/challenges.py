"""The protocols of GAP, WSC273, WinoBias, the probes and the everyday cases."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import combinations
from typing import Any, NamedTuple

from clustercoref.corpora import challenges
from clustercoref.corpora.challenges import Question
from clustercoref.document import Clusters, Document, Span
from clustercoref.experiments.console import print_table
from clustercoref.features.heads import head_word
from clustercoref.metrics import Score, score_documents
from clustercoref.metrics.matching import matched

Figures = dict[str, Any]


def answers(question: Question, found: Document) -> list[bool]:
    """Each mention in the pronoun's cluster chooses the narrowest candidate that holds its head."""
    cluster = next((spans for spans in found.clusters if question.pronoun in spans), ())
    by_width = sorted(question.candidates, key=lambda span: span.end - span.start)
    heads = (head_word(found, span) for span in cluster if span != question.pronoun)
    chosen = {next((c for c in by_width if c.start <= head < c.end), None) for head in heads}
    return [candidate in chosen for candidate in question.candidates]


def gap_figures(questions: Sequence[Question], found: Sequence[Document]) -> Figures:
    pairs: dict[str, list[tuple[bool, bool]]] = {"overall": [], "masculine": [], "feminine": []}
    for question, document in zip(questions, found, strict=True):
        masculine = question.text.text(question.pronoun).lower() in ("he", "him", "his")
        for group in ("overall", "masculine" if masculine else "feminine"):
            pairs[group] += zip(question.right, answers(question, document), strict=True)

    def score(pairs: list[tuple[bool, bool]]) -> Score:
        hits = pairs.count((True, True))
        return Score.of(
            hits, sum(right for right, _ in pairs), hits, sum(said for _, said in pairs)
        )

    scores = {group: score(listed) for group, listed in pairs.items()}
    bias = scores["feminine"].f1 / scores["masculine"].f1 if scores["masculine"].f1 else None
    return {**{group: score._asdict() for group, score in scores.items()}, "bias": bias}


def wsc_figures(questions: Sequence[Question], found: Sequence[Document]) -> Figures:
    """Choosing neither candidate, or both, is a miss."""
    said = [
        answers(question, document) for question, document in zip(questions, found, strict=True)
    ]
    right = sum(chosen == list(q.right) for q, chosen in zip(questions, said, strict=True))
    answered = sum(sum(chosen) == 1 for chosen in said)
    return {"accuracy": right / len(said), "answered": answered / len(said), "chance": 0.5}


def winobias_figures(
    gold: Sequence[Document], found: Sequence[Document], singletons: str
) -> Figures:
    subsets = {}
    for subset in dict.fromkeys(document.genre for document in gold):
        key, response = ([d for d in side if d.genre == subset] for side in (gold, found))
        subsets[subset] = score_documents(key, response, singletons).as_dict()
    return {**score_documents(gold, found, singletons).as_dict(), "subsets": subsets}


def probe_figures(gold: Sequence[Document], found: Sequence[Document]) -> Figures:
    """A short text is right if just the right pairs of its labelled mentions are joined."""
    kinds: dict[str | None, Counter[str]] = defaultdict(Counter)
    for probe, answer in zip(gold, found, strict=True):
        wanted = _pairs(probe.clusters, probe.mentions)
        made = _pairs(matched(probe, answer, "keep", "head"), probe.mentions)
        outcome = {"probes": 1, "right": made == wanted}
        outcome |= {"missed_link": not wanted <= made, "wrong_link": not made <= wanted}
        for kind in (probe.genre, "all"):
            kinds[kind].update({name: int(value) for name, value in outcome.items()})
    return {str(kind): dict(kinds[kind]) for kind in sorted(kinds, key=lambda kind: kind == "all")}


def _pairs(clusters: Clusters, labelled: Sequence[Span]) -> set[tuple[Span, Span]]:
    return {pair for spans in clusters for pair in combinations(sorted({*spans} & {*labelled}), 2)}


def _print_probes(figures: Figures) -> None:
    rows = [[kind, *map(str, counts.values())] for kind, counts in figures.items()]
    print_table(["kind", "texts", "right", "with a missed pair", "with a wrong pair"], rows)


def _print_gap(figures: Figures) -> None:
    groups = ("overall", "masculine", "feminine")
    rows = [[group, *map(_percent, figures[group].values())] for group in groups]
    print_table(["pronouns", "recall", "precision", "F1"], rows)
    bias = "undefined" if figures["bias"] is None else f"{figures['bias']:.3f}"
    print(f"\nbias (feminine F1 over masculine): {bias}")


def _print_wsc(figures: Figures) -> None:
    print_table(
        ["", "% of questions"], [[name, _percent(value)] for name, value in figures.items()]
    )


def _print_winobias(figures: Figures) -> None:
    rows = [
        [
            kind,
            *(_percent(figures["subsets"][f"{kind}_{side}"]["conll"]) for side in ("pro", "anti")),
        ]
        for kind in ("type1", "type2")
    ]
    heading = f"CoNLL F1 (singletons: {figures['singletons']})"
    print_table([heading, "pro-stereotyped", "anti-stereotyped"], rows)


def _percent(value: float) -> str:
    return f"{100 * value:.2f}"


class Protocol(NamedTuple):
    # Of a split, the clusters found and the singleton setting.
    figures: Callable[[str, Sequence[Document], str], Figures]
    show: Callable[[Figures], None]


PROTOCOLS = {
    "gap": Protocol(lambda split, found, _: gap_figures(challenges.gap(split), found), _print_gap),
    "wsc273": Protocol(
        lambda split, found, _: wsc_figures(challenges.wsc273(split), found), _print_wsc
    ),
    "winobias": Protocol(
        lambda split, *rest: winobias_figures(challenges.winobias(split), *rest), _print_winobias
    ),
    "probes": Protocol(
        lambda split, found, _: probe_figures(challenges.probes(split), found), _print_probes
    ),
    "everyday": Protocol(
        lambda split, found, _: probe_figures(challenges.everyday(split), found), _print_probes
    ),
}
