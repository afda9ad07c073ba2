"""Other projects on the same work. They need older libraries, so they run in a venv of their own.

It lies in the cache folder, and takes all that it does not replace, such as torch, from this one.
"""

import json
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.games import oracle_step
from benchmarks.measuring import seconds
from benchmarks.tables import Row
from benchmarks.workload import Workload
from clustercoref import load
from clustercoref.experiments import load_config, train
from clustercoref.files import cache_folder

_FOLDER = Path(__file__).parent
_FAST = Path("runs", "litbank-fast")  # a run of that preset, which is trained if it is missing
_REQUIREMENTS = ["fastcoref==2.1.6", "transformers==4.57.6", "envpool==1.2.5"]


def measure(workload: Workload) -> Iterator[Row]:
    python = _own_python()

    def run(script: str, given: object) -> list[float]:
        output = subprocess.check_output(
            [python, "-P", _FOLDER / script], input=json.dumps(given).encode()
        )
        return list(json.loads(output.splitlines()[-1]))

    dev = [" ".join(document.tokens) for document in workload.documents("dev")[:3]]
    works = {
        "a text of 500 tokens": [workload.text(500)],
        f"{len(dev)} of LitBank's texts": dev,
        f"a text of {workload.text_tokens:,} tokens": [workload.text(workload.text_tokens)],
        f"{workload.texts} short texts": workload.short_texts(),
    }
    train(load_config(_FAST.name), _FAST, resume=True)
    fastcoref = run("with_fastcoref.py", [*works.values()])
    for name, model in {_FAST.name: str(_FAST), workload.resolver: workload.resolver}.items():
        resolver = load(model)
        resolver.predict(["She warms it up.", workload.text(1000)])  # each length has its kernels
        for (work, texts), theirs in zip(works.items(), fastcoref, strict=True):
            ours = seconds(partial(resolver.predict, texts))
            yield Row(f"`{name}` on {work}", ours, "s", "fastcoref", theirs)

    [theirs] = run("with_envpool.py", [workload.games, 10 * workload.steps])
    ours = oracle_step(workload, features=None)
    work = f"a step of one of {workload.games} games, with `features=None`"
    yield Row(work, ours, "µs", "EnvPool's CartPole", theirs)


def _own_python() -> Path:
    venv = cache_folder() / "peers"
    python = venv / "bin" / "python"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    libraries = Path(sysconfig.get_path("purelib", "venv", {"base": str(venv)}))
    (libraries / "shared.pth").write_text(sysconfig.get_path("purelib"))
    install = [str(python), "-m", "pip", "install", "--quiet", *_REQUIREMENTS]
    subprocess.run(install, stdout=sys.stderr, check=True)
    return python
