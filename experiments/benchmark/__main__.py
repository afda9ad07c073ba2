import sys
from argparse import ArgumentParser

from clustercoref.errors import InputError
from clustercoref.experiments.benchmark import books, prediction, release, scaling, scoring, viewer
from clustercoref.experiments.console import print_table
from clustercoref.terminal import say

PARTS = {
    "games": release.games,
    "features": release.agent_features,
    "training": release.training,
    "models": release.predicting,
    "steps": scoring.steps,
    "score": scoring.whole_process,
    "scaling": scaling.ten_times_the_mentions,
    "predict": prediction.overhead,
    "books": books.whole_book,
    "viewer": viewer.book_page,
}

parser = ArgumentParser(description="Measure speed and scaling on LitBank, on one thread.")
parser.add_argument("--only", action="append", choices=PARTS, help="(default: all)")
rows = []
try:
    for part in parser.parse_args().only or PARTS:
        say(f"measuring: {part}")
        rows += [row.cells() for row in PARTS[part]()]
except InputError as error:
    sys.exit(f"error: {error}")
print_table(["work", "measured", "against", "ratio", "target", ""], rows)
