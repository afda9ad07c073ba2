"""The environment's rewards and the scorer, against scorch, another Python scorer."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from scorch import scores as scorch

from benchmarks.measuring import best_of_three, command_seconds, seconds
from benchmarks.tables import Row
from benchmarks.workload import Workload
from clustercoref import Document, Span, write_documents
from clustercoref.agents import StringMatch, play, resolve
from clustercoref.envs import ClusterMergeEnv

_EVERY = 30  # steps between two rescorings with scorch


def measure(workload: Workload) -> Iterator[Row]:
    dev = workload.documents("dev")
    _milliseconds(dev[0])  # compiles
    sampled = [times for document in dev for times in _milliseconds(document)]
    step, conll, rewards, b3 = map(fmean, zip(*sampled, strict=True))
    yield Row("`env.step` with the CoNLL reward", step, "ms", "a rescoring by scorch", conll)
    yield Row("`action_rewards()` with B³", rewards, "ms", "a rescoring for each merge", b3)
    yield _whole_corpus(workload.documents("train", "dev", "test"))


def _milliseconds(document: Document) -> list[list[float]]:
    """String match plays. Scorch's turn comes last, lest it push our arrays out of the cache."""
    conll, b3 = (ClusterMergeEnv([document], reward=reward) for reward in ("conll", "b3"))
    conll.reset(seed=0), b3.reset(seed=0)
    ours = []
    for step in play(StringMatch(), document).steps:
        stepping = seconds(partial(conll.step, step.action))
        ours.append((b3.state, stepping, seconds(b3.action_rewards)))
        b3.step(step.action)
    key, times = _sets(document.clusters), []
    for state, stepping, rewards in ours[::_EVERY]:
        response = _sets([state.mentions[i] for i in cluster] for cluster in state.clusters)
        rescoring = seconds(partial(scorch.conll2012, key, response))
        rescorings = len(state.candidates) * seconds(partial(scorch.b_cubed, key, response))
        times.append([1000 * taken for taken in (stepping, rescoring, rewards, rescorings)])
    return times


def _whole_corpus(key: list[Document]) -> Row:
    """String match's clusters. Our time includes starting Python and reading two CoNLL files."""
    response = [resolve(StringMatch(), document) for document in key]
    pairs = [(_sets(a.clusters), _sets(b.clusters)) for a, b in zip(key, response, strict=True)]
    metrics = (scorch.muc, scorch.b_cubed, scorch.ceaf_m, scorch.ceaf_e, scorch.blanc)
    theirs = best_of_three(lambda: [metric(*pair) for pair in pairs for metric in metrics])
    with TemporaryDirectory() as folder:
        paths = Path(folder, "key.conll"), Path(folder, "response.conll")
        for documents, path in zip((key, response), paths, strict=True):
            write_documents(documents, path)
        ours = min(command_seconds("score", *paths) for _ in range(3))
    work = f"`score` on {len(key)} documents, the whole process"
    return Row(work, ours, "s", "scorch's metrics alone", theirs)


def _sets(clusters: Iterable[Iterable[Span]]) -> list[set[Span]]:
    return list(map(set, clusters))
