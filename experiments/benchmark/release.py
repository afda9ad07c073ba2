"""This code against the first release, which is taken from the checkout's git history."""

import json
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from clustercoref.errors import InputError
from clustercoref.experiments.benchmark import workloads
from clustercoref.experiments.benchmark.measuring import Row, python
from clustercoref.terminal import say

_COMMIT = "5c37f0aef6a6366dce534877be435705ad2b68f2"


def games() -> Iterator[Row]:
    """The default setting is timed three times in turn, and each side's best counts."""
    with _release() as release:
        before, batch = _time("one", release), _time("many")
        works = ("default", release), ("default", None), ("default batch", None)
        turns = [[_time(*work)["speed"] for work in works] for _ in range(3)]
    default, (old, one, many) = next(iter(before)), map(max, zip(*turns, strict=True))
    before[default], batch[default] = old, many
    for setting, speed in batch.items():
        work, target = f"{workloads.GAMES} games, {setting}", 50 if setting == default else 10
        yield Row(f"{work} / the release", 1e6 / speed, 1e6 / before[setting], "µs", target, True)
    yield Row("one game / the release", 1e6 / one, 1e6 / old, "µs", 3, True)


def agent_features() -> Iterator[Row]:
    with _release() as release:
        now, before = (1e6 / _time("features", code)["speed"] for code in (None, release))
    yield Row(
        f"{workloads.GAMES} games, r_c as features / the release", now, before, "µs", 10, True
    )


def training() -> Iterator[Row]:
    """Encode LitBank first, by training once: this does not leave that time out."""
    with _release() as release:
        now, before = _time("training"), _time("training", release)
    say(f"dev CoNLL F1 {now['dev']:.2f}, and {before['dev']:.2f} in the release")
    yield Row(
        "an epoch of litbank-gold / the release", now["seconds"], before["seconds"], "s", 2, True
    )


def predicting() -> Iterator[Row]:
    with _release() as release:
        now, before = _time("predicting"), _time("predicting", release)
    for work, seconds in now.items():
        yield Row(f"predict, {work} / the release", seconds, before[work], "s", 1.25)


def _time(work: str, release: Path | None = None) -> dict[str, float]:
    process = python(workloads.__file__, work, "release" if release else "now", path=release)
    return dict(json.loads(process.output))


@contextmanager
def _release() -> Iterator[Path]:
    checkout = Path(__file__).resolve().parents[2]
    with TemporaryDirectory() as folder:
        archive = Path(folder, "release.tar")
        command = ["git", "-C", str(checkout), "archive", "--output", str(archive), _COMMIT]
        if not shutil.which("git") or subprocess.run(command).returncode:
            raise InputError("this part of the benchmark needs git, and a clone with its history")
        shutil.unpack_archive(archive, folder)
        yield Path(folder)
