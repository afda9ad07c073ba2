"""The standard metrics, as the CoNLL scorer 8.01 defines them (Pradhan et al. 2014), and LEA."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Sequence

from clustercoref.errors import unknown
from clustercoref.metrics.assignment import best_assignment
from clustercoref.metrics.metric import Metric, Score, Tally
from clustercoref.metrics.table import Column, Key, pairs_among


class _PerCluster(Metric):
    """Tallies recall's numerator, then precision's numerator and denominator."""

    additive_over = "clusters"

    def counts(self, tally: Tally, key: Key) -> Tally:
        found, right, in_response = tally
        return found, self._in_key(key), right, in_response

    def _in_key(self, key: Key) -> float:
        return key.mentions


class Mentions(_PerCluster):
    """Mention detection: spans that are on both sides, whatever their clusters."""

    def tally(self, columns: Sequence[Column], key: Key) -> Tally:
        common = sum(sum(shared.values()) for _, shared in columns)
        return common, common, sum(size for size, _ in columns)


class Muc(_PerCluster):
    """Vilain et al. 1995: the fewest coreferent pairs that hold each entity together."""

    def tally(self, columns: Sequence[Column], key: Key) -> Tally:
        common = sum(sum(shared.values()) - len(shared) for _, shared in columns)
        return common, common, sum(size - 1 for size, _ in columns)

    def _in_key(self, key: Key) -> float:
        return key.mentions - len(key.sizes)


class BCubed(_PerCluster):
    """Bagga and Baldwin 1998: for each mention, the overlap of its entity and its cluster."""

    def tally(self, columns: Sequence[Column], key: Key) -> Tally:
        found = right = mentions = 0.0
        for size, shared in columns:
            mentions += size
            for entity, count in shared.items():
                found += count * count / key.sizes[entity]
                right += count * count / size
        return found, right, mentions


class Lea(_PerCluster):
    """Moosavi and Strube 2016: the share of each entity's pairs found, weighted by its size."""

    def tally(self, columns: Sequence[Column], key: Key) -> Tally:
        found = right = mentions = 0.0
        for size, shared in columns:
            mentions += size
            for entity, count in shared.items():
                entity_size = key.sizes[entity]
                # A singleton has one pair, with itself, found only by a singleton.
                pairs = 1 if size == entity_size == 1 else pairs_among(count)
                found += entity_size * pairs / max(pairs_among(entity_size), 1)
                right += size * pairs / max(pairs_among(size), 1)
        return found, right, mentions


class _Ceaf(Metric):
    """Luo 2005: the best one-to-one alignment of entities and clusters."""

    additive_over = "parts"

    @abstractmethod
    def _similarity(self, common: int, entity_size: int, cluster_size: int) -> float: ...

    def _aligned(self, columns: Sequence[Column], key: Key) -> float:
        return best_assignment(
            [
                {e: self._similarity(count, key.sizes[e], size) for e, count in shared.items()}
                for size, shared in columns
            ]
        )


class CeafM(_Ceaf):
    def _similarity(self, common: int, entity_size: int, cluster_size: int) -> float:
        return common

    def tally(self, columns: Sequence[Column], key: Key) -> Tally:
        return self._aligned(columns, key), sum(size for size, _ in columns)

    def counts(self, tally: Tally, key: Key) -> Tally:
        aligned, mentions = tally
        return aligned, key.mentions, aligned, mentions


class CeafE(_Ceaf):
    def _similarity(self, common: int, entity_size: int, cluster_size: int) -> float:
        return 2 * common / (entity_size + cluster_size)

    def tally(self, columns: Sequence[Column], key: Key) -> Tally:
        return self._aligned(columns, key), len(columns)

    def counts(self, tally: Tally, key: Key) -> Tally:
        aligned, clusters = tally
        return aligned, len(key.sizes), aligned, clusters


class Blanc(Metric):
    """Luo et al. 2014: the mean of the scores of coreferent pairs and of the other pairs."""

    additive_over = "parts"

    def tally(self, columns: Sequence[Column], key: Key) -> Tally:
        rows: Counter[int] = Counter()
        mentions = pairs = right_pairs = common_in_response = 0.0
        for size, shared in columns:
            rows.update(shared)
            mentions += size
            pairs += pairs_among(size)
            right_pairs += sum(map(pairs_among, shared.values()))
            common_in_response += pairs_among(sum(shared.values()))
        # Pairs of common mentions that corefer on at least one side.
        on_either_side = sum(map(pairs_among, rows.values())) + common_in_response - right_pairs
        return mentions, pairs, right_pairs, rows.total(), on_either_side

    def counts(self, tally: Tally, key: Key) -> Tally:
        mentions, pairs, right_pairs, common, on_either_side = tally
        right_others = pairs_among(common) - on_either_side
        key_others = pairs_among(key.mentions) - key.links
        return (
            *(right_pairs, key.links, right_pairs, pairs),
            *(right_others, key_others, right_others, pairs_among(mentions) - pairs),
        )

    def score(self, counts: Tally) -> Score:
        # A kind of pair that the whole key lacks is left out of the mean.
        kinds = [Score.of(*kind) for kind in (counts[:4], counts[4:]) if kind[1]]
        return Score(*(sum(kind[i] for kind in kinds) / max(len(kinds), 1) for i in range(3)))


METRICS: dict[str, Metric] = {
    "muc": Muc(),
    "b3": BCubed(),
    "ceafm": CeafM(),
    "ceafe": CeafE(),
    "lea": Lea(),
    "blanc": Blanc(),
    "mentions": Mentions(),
}
CONLL = ("muc", "b3", "ceafe")
TITLES = {
    "muc": "MUC",
    "b3": "B³",
    "ceafm": "CEAF-m",
    "ceafe": "CEAF-e",
    "lea": "LEA",
    "blanc": "BLANC",
    "mentions": "Mentions",
    "conll": "CoNLL",
}


def averaged_metrics(metric: str | Metric) -> tuple[Metric, ...]:
    """The metrics whose mean F1 a name stands for: three for "conll", one otherwise."""
    if isinstance(metric, Metric):
        return (metric,)
    if metric not in TITLES:
        raise unknown("metric", metric, TITLES)
    return tuple(METRICS[name] for name in (CONLL if metric == "conll" else [metric]))
