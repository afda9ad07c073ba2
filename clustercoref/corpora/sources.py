"""Public files at a fixed commit: found in the data folder, or else downloaded by checksum."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from clustercoref.document import Document
from clustercoref.errors import InputError, InputWarning
from clustercoref.files import data_folder, read_text
from clustercoref.formats import read_documents
from clustercoref.terminal import progress, say

HOST = "https://raw.githubusercontent.com"
_RETRIES = 4  # pooch waits a second longer before each


@dataclass(frozen=True)
class Source:
    folder: str
    repository: str
    commit: str

    def fetch(self, name: str) -> Path:
        return self.fetch_all([name])[0]

    def fetch_all(self, names: Iterable[str]) -> list[Path]:
        import pooch  # slow to import, and only named corpora need it

        folder = data_folder() / self.folder
        checksums = {name: _checksums()[f"{self.folder}/{name}"] for name in names}
        missing = {}
        for name, checksum in checksums.items():
            if not (folder / name).exists():
                missing[name] = checksum
            elif pooch.file_hash(str(folder / name)) != checksum:  # pooch would replace it
                raise InputError(
                    f"{folder / name}: the checksum differs from the published file's. Move it "
                    "away to download it again, or pass your own copy by its path"
                )
        if missing:
            self._download(missing, folder)
        return [folder / name for name in checksums]

    def _download(self, checksums: dict[str, str], folder: Path) -> None:
        import pooch

        base = f"{HOST}/{self.repository}/{self.commit}/"
        files = pooch.Pooch(folder, base, checksums, retry_if_failed=_RETRIES)
        pooch.get_logger().setLevel("WARNING")  # or it prints a line for each file
        say(f"downloading {len(checksums)} file(s) of {self.repository} to {folder}")
        for name in progress(list(checksums), "downloading", fewest=2):
            try:
                path = Path(files.fetch(name))
            except OSError as error:
                raise InputError(
                    f"{folder / name} is missing, and could not be downloaded from {base}{name}: "
                    f"{_cause(error)}. Set CLUSTERCOREF_DATA to a folder that holds the corpus, "
                    "or try again"
                ) from None
            except ValueError:
                raise InputError(
                    f"{base}{name}: the download's checksum is wrong, so it was cut short or is "
                    "another file. It was not kept; try again"
                ) from None
            path.chmod(path.parent.stat().st_mode & 0o666)  # pooch leaves it private to this user


def _cause(error: OSError) -> str:
    from requests import exceptions  # what pooch downloads with

    if isinstance(error, exceptions.HTTPError) and error.response is not None:
        return f"the server answered {error.response.status_code} {error.response.reason}"
    if isinstance(error, exceptions.ChunkedEncodingError):
        return "the reply was cut short"
    if isinstance(error, exceptions.ConnectionError | exceptions.Timeout):
        return "the server did not answer"
    return error.strerror or str(error)


def read_published(files: Iterable[Path]) -> list[Document]:
    with warnings.catch_warnings():  # a few texts repeat a span, which no user can mend
        warnings.simplefilter("ignore", InputWarning)
        return [document for file in files for document in read_documents(file)]


def corpus_folders() -> set[Path]:
    return {data_folder() / name.partition("/")[0] for name in _checksums()}


@cache
def _checksums() -> dict[str, str]:
    lists = Path(__file__).parent.glob("*.sha256")
    rows = (line.split() for file in lists for line in read_text(file).splitlines())
    return {name: checksum for checksum, name in rows}
