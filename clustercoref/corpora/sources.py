"""Public files at a fixed commit: found in the data folder, or else downloaded by checksum."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from clustercoref.errors import InputError
from clustercoref.files import data_folder, read_text

HOST = "https://raw.githubusercontent.com"


@dataclass(frozen=True)
class Source:
    folder: str
    repository: str
    commit: str

    def fetch(self, name: str) -> Path:
        import pooch  # slow to import, and only named corpora need it

        path = data_folder() / self.folder / name
        checksum = _checksums()[f"{self.folder}/{name}"]
        if path.exists():
            # Checked here because pooch would replace a file that the user changed.
            if pooch.file_hash(str(path)) != checksum:
                raise InputError(
                    f"{path}: the checksum differs from the published file's. Move it away to "
                    "download it again, or pass your own copy by its path"
                )
            return path
        url = f"{HOST}/{self.repository}/{self.commit}/{name}"
        try:
            pooch.retrieve(url, checksum, fname=path.name, path=path.parent)
        except OSError as error:
            raise InputError(
                f"{path} is missing, and could not be downloaded from {url}: {_cause(error)}. "
                "Set CLUSTERCOREF_DATA to a folder that holds the corpus, or try again"
            ) from None
        except ValueError:
            raise InputError(
                f"{url}: the download's checksum is wrong, so it was cut short or is another "
                "file. It was not kept; try again"
            ) from None
        path.chmod(path.parent.stat().st_mode & 0o666)  # pooch leaves it private to this user
        return path


def _cause(error: OSError) -> str:
    from requests import exceptions  # what pooch downloads with

    if isinstance(error, exceptions.HTTPError) and error.response is not None:
        return f"the server answered {error.response.status_code} {error.response.reason}"
    if isinstance(error, exceptions.ChunkedEncodingError):
        return "the reply was cut short"
    if isinstance(error, exceptions.ConnectionError | exceptions.Timeout):
        return "the server did not answer"
    return error.strerror or str(error)


def corpus_folders() -> set[Path]:
    return {data_folder() / name.partition("/")[0] for name in _checksums()}


@cache
def _checksums() -> dict[str, str]:
    lists = Path(__file__).parent.glob("*.sha256")
    rows = (line.split() for file in lists for line in read_text(file).splitlines())
    return {name: checksum for checksum, name in rows}
