"""The merges of a trajectory as a graph."""

from pathlib import Path
from typing import TYPE_CHECKING

from clustercoref.envs.trajectories.trajectory import Trajectory
from clustercoref.files import PathLike, replacing
from clustercoref.terminal import printable

if TYPE_CHECKING:
    import networkx as nx


def merge_forest(trajectory: Trajectory) -> "nx.DiGraph":
    """A binary tree per final cluster, with edges from each merge to its two parts.

    Leaves are "mention 0", "mention 1", ... with `text`, `start` and `end`. Merges are "step 1",
    "step 2", ... with `step`, `anaphor`, `antecedent`, `probability` and, given gold, `reward`.
    A mention that was dropped has the number of that step as `dropped`.
    """
    import networkx as nx  # slow to import, and the environment does not need it

    document = trajectory.document
    forest = nx.DiGraph(document=printable(document.id))
    for i, span in enumerate(trajectory.mentions):  # XML cannot hold control characters
        forest.add_node(f"mention {i}", text=printable(document.text(span)), **span._asdict())
    top, clusters = dict(enumerate(forest)), nx.utils.UnionFind()  # by each cluster's root
    first = {i: i for i in top}
    for number, step in enumerate(trajectory.steps, start=1):
        if step.action == step.drop_action:
            forest.nodes[f"mention {step.mention}"]["dropped"] = number
        elif link := step.link(step.action):
            node, (anaphor, antecedent) = f"step {number}", link
            forest.add_node(node, step=number, anaphor=anaphor, antecedent=antecedent)
            forest.nodes[node]["probability"] = step.probabilities[step.action]
            if trajectory.has_gold:
                forest.nodes[node]["reward"] = step.reward
            roots = sorted((clusters[anaphor], clusters[antecedent]), key=first.__getitem__)
            forest.add_edges_from((node, top[root]) for root in roots)
            clusters.union(*roots)
            top[clusters[anaphor]], first[clusters[anaphor]] = node, first[roots[0]]
    return forest


def write_graphml(trajectory: Trajectory, path: PathLike) -> None:
    """Save the trajectory's `merge_forest` as GraphML."""
    import networkx as nx

    with replacing(Path(path).expanduser()) as partial:
        nx.write_graphml(merge_forest(trajectory), partial)
