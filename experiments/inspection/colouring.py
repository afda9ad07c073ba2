"""A prediction in the terminal. Brackets and numbers say all that the colours do."""

from collections import defaultdict
from itertools import pairwise

from rich.console import Console
from rich.text import Text

from clustercoref.agents import Prediction
from clustercoref.experiments.console import print_table
from clustercoref.terminal import printable

_COLOURS = ("cyan", "yellow", "magenta", "green", "blue", "red")
_ENTITIES, _NAMES = 20, 4


def print_clusters(prediction: Prediction, title: str | None) -> None:
    starting, ending = defaultdict(list), defaultdict(list)
    for number, cluster in enumerate(prediction.clusters, start=1):
        for start, end in cluster:
            starting[start].append((-end, number))
            ending[end].append((-start, number))

    shown, around = Text(), [0]
    cuts = sorted({0, *starting, *ending, len(prediction.text)})
    for start, end in pairwise(cuts):
        for _, number in sorted(starting[start]):
            around.append(number)
            shown.append("[", _style(number))
        lines = prediction.text[start:end].replace("\r\n", "\n").expandtabs().split("\n")
        shown.append("\n".join(map(printable, lines)), _style(around[-1]))
        for _, number in sorted(ending[end]):
            around.remove(number)
            shown.append(f"]{number}", _style(number))
    shown.rstrip()
    console = Console(soft_wrap=True)
    if title:
        console.print(Text(f"# {printable(title)}", "bold"))
    console.print(shown)


def print_entities(prediction: Prediction, title: str | None) -> None:
    if title:
        print(f"# {printable(title)}")
    entities = prediction.entities()
    rows = [
        [", ".join(f"{name} ({count})" for name, count in names[:_NAMES]), str(mentions)]
        for _, mentions, names in entities[:_ENTITIES]
    ]
    print_table(["entity", "mentions"], rows)
    if len(entities) > _ENTITIES:
        print(f"and {len(entities) - _ENTITIES:,} more")


def _style(cluster: int) -> str:
    return _COLOURS[(cluster - 1) % len(_COLOURS)] if cluster else ""
