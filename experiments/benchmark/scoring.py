"""The scorer and the environment, beside scorch."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any

from clustercoref.agents import StringMatch, play, resolve
from clustercoref.corpora import SPLITS, load_corpus
from clustercoref.document import Document, Span
from clustercoref.envs import ClusterMergeEnv
from clustercoref.errors import InputError
from clustercoref.experiments.benchmark.measuring import (
    Row,
    best_of_three,
    python,
    seconds,
)
from clustercoref.formats import write_documents

_EVERY = 30  # steps between two rescorings with scorch


def steps() -> Iterator[Row]:
    """String match plays fold 0's dev set. Only steps with all 32 candidates count."""
    scorch = _scorch()
    step, rewards, conll, b3 = [], [], [], []
    for document in load_corpus("litbank", "dev"):
        actions = [s.action for s in play(StringMatch(), document).steps]
        env = ClusterMergeEnv([document], reward="conll")
        for action in actions:
            full, taken = len(env.state.candidates) == 32, seconds(partial(env.step, action))
            step += [taken] * full
        env, key = ClusterMergeEnv([document], reward="b3"), _sets(document.clusters)
        for number, action in enumerate(actions):
            if len((state := env.state).candidates) == 32:
                rewards.append(seconds(env.action_rewards))
                if number % _EVERY == 0:
                    response = _sets([state.mentions[i] for i in c] for c in state.clusters)
                    conll.append(seconds(partial(scorch.conll2012, key, response)))
                    b3.append(32 * seconds(partial(scorch.b_cubed, key, response)))
            env.step(action)
    step_ms, rewards_ms, conll_ms, b3_ms = (1000 * fmean(t) for t in (step, rewards, conll, b3))
    yield Row("env.step, CoNLL / a rescoring by scorch", step_ms, conll_ms, "ms", 50, faster=True)
    yield Row("action_rewards, B³ / 32 rescorings", rewards_ms, b3_ms, "ms", 500, faster=True)


def whole_process() -> Iterator[Row]:
    """All 100 documents against string match's clusters, from CoNLL files."""
    scorch, key = _scorch(), all_documents()
    response = [resolve(StringMatch(), document) for document in key]
    pairs = [(_sets(a.clusters), _sets(b.clusters)) for a, b in zip(key, response, strict=True)]
    metrics = (scorch.muc, scorch.b_cubed, scorch.ceaf_m, scorch.ceaf_e, scorch.blanc)
    theirs = best_of_three(lambda: [metric(*pair) for pair in pairs for metric in metrics])
    with TemporaryDirectory() as folder:
        paths = Path(folder, "key.conll"), Path(folder, "response.conll")
        for documents, path in zip((key, response), paths, strict=True):
            write_documents(documents, path)
        runs = [python("-m", "clustercoref.experiments", "score", *paths) for _ in range(3)]
    ours = min(run.seconds for run in runs)
    yield Row("score, whole process / scorch's metrics", ours, theirs, "s", 1.5, faster=True)


def all_documents() -> list[Document]:
    return [document for split in SPLITS for document in load_corpus("litbank", split)]


def _sets(clusters: Iterable[Iterable[Span]]) -> list[set[Span]]:
    return list(map(set, clusters))


def _scorch() -> Any:
    try:
        from scorch import scores
    except ImportError:
        raise InputError("the benchmark needs scorch: pip install scorch") from None
    return scores
