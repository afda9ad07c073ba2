"""The environment's rewards and the scorer, against scorch, another Python scorer."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from scorch import scores as scorch

from benchmarks.measuring import best_of_three, command_seconds, module_seconds, seconds
from benchmarks.tables import Row
from benchmarks.workload import Workload
from clustercoref import Document, Span, write_documents
from clustercoref.agents import StringMatch, play, resolve
from clustercoref.envs import ClusterMergeEnv
from clustercoref.metrics import score_documents

_EVERY = 30  # steps between two rescorings with scorch


def measure(workload: Workload) -> Iterator[Row]:
    dev = workload.documents("dev")
    _milliseconds(dev[0])  # compiles
    sampled = [times for document in dev for times in _milliseconds(document)]
    step, conll, rewards, b3 = map(fmean, zip(*sampled, strict=True))
    yield Row("`env.step` with the CoNLL reward", step, "ms", "a rescoring by scorch", conll)
    yield Row("`action_rewards()` with B³", rewards, "ms", "a rescoring for each merge", b3)
    yield from _whole_corpus(workload.documents("train", "dev", "test"))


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


def _whole_corpus(key: list[Document]) -> Iterator[Row]:
    """String match's clusters. Scorch's commands first turn each CoNLL file into JSON."""
    response = [resolve(StringMatch(), document) for document in key]
    pairs = [(_sets(a.clusters), _sets(b.clusters)) for a, b in zip(key, response, strict=True)]
    metrics = (scorch.muc, scorch.b_cubed, scorch.ceaf_m, scorch.ceaf_e, scorch.blanc)
    theirs = best_of_three(lambda: [metric(*pair) for pair in pairs for metric in metrics])
    ours = best_of_three(partial(score_documents, key, response))
    yield Row(f"the metrics of {len(key)} documents", ours, "s", "scorch's metrics", theirs)
    with TemporaryDirectory() as folder:
        sides = Path(folder, "key"), Path(folder, "response")
        paths = [side.with_suffix(".conll") for side in sides]
        for documents, side, path in zip((key, response), sides, paths, strict=True):
            write_documents(documents, path)
            side.mkdir()
        ours = min(command_seconds("score", *paths) for _ in range(3))
        commands = [*(("scorch.conll", *pair) for pair in zip(paths, sides, strict=True))]
        commands.append(("scorch.main", *sides))
        whole = min(sum(module_seconds(*command) for command in commands) for _ in range(3))
    yield Row(
        "`score` on their CoNLL files, the whole process", ours, "s", "scorch's commands", whole
    )
    yield Row("the same process", ours, "s", "scorch's metrics", theirs)


def _sets(clusters: Iterable[Iterable[Span]]) -> list[set[Span]]:
    return list(map(set, clusters))
