"""Gives the site a page for each public module, with the docstring of each name that it exports."""

import re
import runpy
from collections import defaultdict
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.plugins import event_priority
from mkdocs.structure.files import File, Files

ROOT = Path(__file__).parents[2]
INTERFACE = ROOT / "tests/release/interface.txt"
# A module's path is in lower case, so the lines of a class's members do not match.
EXPORT = re.compile(r"^(clustercoref[a-z0-9.]*)\.(\w+)(\(|$)", re.MULTILINE)


@event_priority(100)  # before mkdocstrings looks for the copy
def on_config(config: MkDocsConfig) -> None:
    runpy.run_path(str(ROOT / ".ci/assembled.py"))["assemble"]()


def on_files(files: Files, config: MkDocsConfig) -> None:
    entries = defaultdict(list)
    for module, name, arguments in EXPORT.findall(INTERFACE.read_text(encoding="utf-8")):
        # A class that is listed without arguments is only returned, and its constructor is private.
        options = f"options: {{merge_init_into_class: {bool(arguments)}}}"
        entries[module].append(f"::: {module}.{name}\n    {options}")
    for module, names in entries.items():
        page = "\n\n".join([f"# {module}", *names])
        files.append(File.generated(config, f"api/{module}.md", content=page))
