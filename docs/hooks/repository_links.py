"""Makes the links that leave docs/ work on the site, which gets a page for each file they name."""

import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

ROOT = Path(__file__).parents[2]
OUTWARD = re.compile(r"\]\(\.\./([^)#]+)(?:#[^)]*)?\)")


def on_files(files: Files, config: MkDocsConfig) -> None:
    named = set()
    for page in files.documentation_pages():
        named.update(OUTWARD.findall(page.content_string))
        page.content_string = OUTWARD.sub(r"](repository/\1.md)", page.content_string)
    for name in sorted(named):
        files.append(File.generated(config, f"repository/{name}.md", content=listing(name)))


def listing(name: str) -> str:
    path = ROOT / name
    text = path.read_text(encoding="utf-8")
    return f"# `{name}`\n\n````{path.suffix.removeprefix('.')}\n{text}````\n"
