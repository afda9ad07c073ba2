"""Loading a Hugging Face model whole, or not at all.

Transformers makes up what it does not find: an empty vocabulary, or random weights.
"""

import hashlib
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from tokenizers import Regex, Tokenizer, pre_tokenizers

from clustercoref.errors import InputError, warn

_COMMIT, _DIGEST = re.compile(r"[0-9a-f]{40}"), re.compile(r"[0-9a-f]{64}")


class ModelFiles:
    """One version of a model: a commit on the hub, or a local folder with a digest of its files."""

    def __init__(self, name: str, revision: str | None) -> None:
        self.name = name
        with self._refusing():
            path = Path(name).expanduser()
            is_path = name.startswith(".") or path.is_absolute() or path.is_dir()
            self.folder = path.absolute() if is_path or _DIGEST.fullmatch(revision or "") else None
            if self.folder:
                self.revision = self._checked_digest(self.folder, revision or "")
                self._on_disk = self.folder
            else:
                # The hub's cache keeps a file in a folder named for its commit.
                self._on_disk = Path(hf_hub_download(name, "config.json", revision=revision)).parent
                self.revision = self._on_disk.name
            self.config = self._load("AutoConfig", str(self._on_disk))

    def tokenizer(self) -> Any:
        return self._local_first(self._tokenizer)

    def network(self) -> Any:
        """The part that reads a text, which alone needs weights."""
        return self._local_first(self._network)

    def _local_first(self, load: Callable[[str], Any]) -> Any:
        """A commit's files never change, and offline the hub's client retries for a minute."""
        with self._refusing():
            try:
                return load(str(self._on_disk))
            except Exception:
                if self.folder:
                    raise
                return load(self.name)

    def _tokenizer(self, place: str) -> Any:
        tokenizer = self._load("AutoTokenizer", place, split_special_tokens=True)
        if not tokenizer.is_fast:
            raise InputError("it has no fast tokenizer, which alone gives offsets")
        pieces = tokenizer.get_vocab().keys() - tokenizer.get_added_vocab().keys()
        if not any(map(str.isalnum, pieces)):
            raise InputError(
                "its tokenizer is missing, so every word would be unknown; save the tokenizer "
                "beside the model, with tokenizer.save_pretrained"
            )
        _keep_special_tokens_as_text(tokenizer.backend_tokenizer)
        return tokenizer

    def _network(self, place: str) -> Any:
        # Loading draws random numbers, and a run must not depend on whether its cache was warm.
        with torch.random.fork_rng(devices=[]):
            model, report = self._load(
                "AutoModel",
                place,
                dtype=torch.float32,
                output_loading_info=True,
                ignore_mismatched_sizes=True,  # its own error does not say which
            )
        reader = model.get_encoder() if self.config.is_encoder_decoder else model
        _check_weights(_shapes_of_weights(reader, model), report)
        return reader.eval().requires_grad_(False)

    def _checked_digest(self, folder: Path, revision: str) -> str:
        is_relative = not Path(self.name).expanduser().is_absolute()
        hint = "; a relative path starts at the current folder" if is_relative else ""
        if not folder.is_dir():
            raise InputError(f"there is no folder {folder}{hint}")
        digest = _digest_of_files(folder)
        if _DIGEST.fullmatch(revision) and revision != digest:
            raise InputError(
                f"the files in {folder} have changed since training, or are another model's{hint}. "
                f"Put the old ones back, or to accept these, set the encoder's revision to {digest}"
            )
        if _COMMIT.fullmatch(revision) and is_relative and not self.name.startswith("."):
            if _is_cached(self.name, revision):  # else the commit may be a preset's model's
                raise InputError(
                    f"the folder {folder} hides the hub's model of that name; run from another "
                    f"folder, or name this one as ./{self.name}"
                )
            warn(f"the folder {folder} is used, and not the hub's {self.name} at {revision}")
        return digest

    def _load(self, kind: str, place: str, **options: Any) -> Any:
        import transformers  # takes seconds

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        load = getattr(transformers, kind).from_pretrained
        return load(place, revision=self.revision, trust_remote_code=False, **options)

    @contextmanager
    def _refusing(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # the hub's and its HTTP client's errors share no base
            cause = str(error).strip().partition("\n")[0]
            raise InputError(f"cannot load the encoder {self.name!r}: {cause}") from None


def is_read(part: str) -> bool:
    """A pooler never is. Many models come without one, and then get a random one."""
    return "pooler" not in part


def _is_cached(name: str, commit: str) -> bool:
    with suppress(ValueError):  # the hub allows no such name
        return isinstance(try_to_load_from_cache(name, "config.json", revision=commit), str)
    return False


def _keep_special_tokens_as_text(backend: Tokenizer) -> None:
    """A SentencePiece vocabulary holds `</s>` as a piece too, so it is cut after the `<`."""
    added = backend.get_added_tokens_decoder().values()
    special = [token.content for token in added if token.special and len(token.content) > 1]
    if special:
        firsts = "|".join(f"{re.escape(token[0])}(?={re.escape(token[1:])})" for token in special)
        steps = [backend.pre_tokenizer, pre_tokenizers.Split(Regex(firsts), "merged_with_previous")]
        backend.pre_tokenizer = pre_tokenizers.Sequence(
            [step for step in steps if step is not None]
        )


def _shapes_of_weights(part: Any, model: Any) -> dict[str, list[int]]:
    """By the names that the whole model gives them."""
    own = set(map(id, part.parameters()))
    named = model.named_parameters(remove_duplicate=False)
    return {name: [*weight.shape] for name, weight in named if id(weight) in own and is_read(name)}


def _check_weights(needed: dict[str, list[int]], report: dict[str, Any]) -> None:
    if missing := needed.keys() & report["missing_keys"]:
        others = report["unexpected_keys"]
        raise InputError(
            f"its files lack {len(missing)} of its {len(needed)} weights, such as {min(missing)}, "
            "which would stay random"
            + (f"; they hold other names, such as {min(others)}" if others else "")
        )
    # Transformers 4 lists names, and 5 lists tuples that start with the name.
    names = (key if isinstance(key, str) else key[0] for key in report["mismatched_keys"])
    if name := min(needed.keys() & names, default=None):
        raise InputError(
            f"its weight {name} lacks the shape {needed[name]} that its config.json asks for"
        )


def _digest_of_files(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(filter(Path.is_file, folder.iterdir())):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
