"""Within one use of a document, such as an episode or an update, costly work is done once.

A detector, a policy and their losses each take a plain document, and each needs the encoder's
output. What they compute is kept here and not on a module, and it goes when the use ends.
"""

import sys
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from clustercoref.document import TOKEN_COLUMNS, Document

Value = TypeVar("Value")
_kept: ContextVar[dict[Hashable, Any] | None] = ContextVar("kept", default=None)


@contextmanager
def one_use() -> Iterator[None]:
    """A use inside another is part of it."""
    outer = _kept.get()
    token = _kept.set({} if outer is None else outer)
    try:
        yield
    finally:
        _kept.reset(token)


def once(what: Hashable, document: Document, compute: Callable[[], Value]) -> Value:
    found: Value | None = recall(what, document)
    return keep(what, document, compute()) if found is None else found


def keep(what: Hashable, document: Document, value: Value) -> Value:
    if (kept := _kept.get()) is not None:
        kept[_key(what, document)] = value, document  # the key's ids last as long as the document
    return value


def recall(what: Hashable, document: Document) -> Any:
    return (_kept.get() or {}).get(_key(what, document), [None])[0]


def forget(document: Document | None = None) -> None:
    """Begin afresh on one text, or on all: the weights may have changed."""
    kept = _kept.get() or {}
    for key, (_, text) in list(kept.items()):
        if document is None or text.tokens is document.tokens:
            del kept[key]


def _key(what: Hashable, document: Document) -> Hashable:
    """A document and its copy without clusters share their columns."""
    columns = (id(getattr(document, name)) for name in ("tokens", *TOKEN_COLUMNS))
    torch = sys.modules.get("torch")
    about = document.sentences, document.genre, document._foreign
    return what, *columns, *about, torch and torch.is_grad_enabled()
