"""Trajectories as versioned JSON."""

import json
from dataclasses import fields
from math import inf, isfinite
from pathlib import Path
from typing import Any

from clustercoref.document import TOKEN_COLUMNS, Document, EmptyNode, Span, TypedText
from clustercoref.envs.trajectories.trajectory import Decision, Shares, Trajectory
from clustercoref.errors import InputError, located, unknown
from clustercoref.files import PathLike, read_json, write_text
from clustercoref.metrics.table import SINGLETON_SETTINGS

FORMAT = "clustercoref trajectory"
FORMAT_VERSION = 1
_OF_THE_DOCUMENT = ("id", "tokens", "sentences", "clusters", *TOKEN_COLUMNS, "genre", "language")


def write_trajectory(trajectory: Trajectory, path: PathLike) -> None:
    """Save a trajectory, with its document, as versioned JSON."""
    record = {field.name: getattr(trajectory, field.name) for field in fields(trajectory)}
    record["document"] = document_record(trajectory.document)
    record["steps"] = [
        {
            **step._asdict(),
            "scores": [score if isfinite(score) else None for score in step.scores],
            "shares": step.shares and [shares._asdict() for shares in step.shares],
        }
        for step in trajectory.steps
    ]
    header = {"format": FORMAT, "format_version": FORMAT_VERSION}
    write_text(Path(path).expanduser(), json.dumps(header | record, allow_nan=False) + "\n")


def read_trajectory(path: PathLike) -> Trajectory:
    """Read a file that `write_trajectory` or `clustercoref inspect --save` wrote."""
    record = read_json(Path(path).expanduser())
    with located(path):
        if not isinstance(record, dict) or record.get("format") != FORMAT:
            raise InputError("not a trajectory; `clustercoref inspect --save` writes one")
        if (version := record.get("format_version")) != FORMAT_VERSION:
            raise InputError(
                f"it has format version {version!r}, and this clustercoref reads version "
                f"{FORMAT_VERSION}; a newer release may open it"
            )
        try:
            return _trajectory(record)
        except KeyError as error:
            raise InputError(f"the trajectory is damaged: {error} is missing") from None
        except (TypeError, ValueError, OverflowError) as error:
            raise InputError(f"the trajectory is damaged: {error}") from None


def document_record(document: Document) -> dict[str, Any]:
    record = {name: getattr(document, name) for name in _OF_THE_DOCUMENT}
    if document.empty_nodes or document.parts:
        record |= {"empty_nodes": document.empty_nodes, "parts": document.parts}
    if typed := document.typed:
        record["typed"] = {"text": typed.text, "offsets": typed.offsets}
    return record


def read_document_record(text: dict[str, Any]) -> Document:
    tokens = _all(str, text["tokens"])
    columns: dict[str, Any] = {name: text[name] and _all(str, text[name]) for name in TOKEN_COLUMNS}
    columns["genre"] = text["genre"] and str(text["genre"])
    columns["language"] = text.get("language") and str(text["language"])
    columns["typed"] = _typed(text["typed"], tokens) if "typed" in text else None
    columns["empty_nodes"] = tuple(
        EmptyNode(_below(len(tokens), node[:1])[0], *_all(str, node[1:]))
        for node in text.get("empty_nodes", ())
    )
    columns["parts"] = tuple(
        (*_spans([span], len(tokens)), _spans(parts, len(tokens)))
        for span, parts in text.get("parts", ())
    )
    sentences = _spans(text["sentences"], len(tokens))
    clusters = tuple(_spans(cluster, len(tokens)) for cluster in text["clusters"])
    return Document(str(text["id"]), tokens, sentences, clusters, **columns)


def _trajectory(record: dict[str, Any]) -> Trajectory:
    document = read_document_record(record["document"])
    mentions = _spans(record["mentions"], len(document.tokens))
    steps = tuple(_decision(step, len(mentions)) for step in record["steps"])
    if len({None if step.mention is None else len(step.scores) for step in steps}) > 1:
        raise ValueError("its steps differ in the number of drop")
    names = _all(str, [record[name] for name in ("policy", "agenda", "reward", "singletons")])
    names += (str(record.get("corpus_singletons", "keep")),)
    if names[-1] not in SINGLETON_SETTINGS:
        raise unknown("singleton setting", names[-1], SINGLETON_SETTINGS)
    trajectory = Trajectory(document, mentions, steps, _number(record["first_score"]), *names)
    _ = trajectory.clusters  # refuses steps that cannot be played
    return trajectory


def _typed(entry: dict[str, Any], tokens: tuple[str, ...]) -> TypedText:
    [text] = _all(str, [entry["text"]])
    offsets = tuple(Span(*_below(len(text) + 1, pair)) for pair in entry["offsets"])
    edges = [edge for span in offsets for edge in span]
    if len(offsets) != len(tokens) or edges != sorted(edges):
        raise ValueError("the typed text's offsets do not match the tokens")
    return TypedText(text, offsets, tokens)


def _decision(step: dict[str, Any], mentions: int) -> Decision:
    links = tuple((i, j) for i, j in (_below(mentions, link) for link in step["links"]))
    scores = tuple(-inf if score is None else _number(score) for score in step["scores"])
    rewards = tuple(map(_number, step["rewards"]))
    shares = tuple(_shares(entry, mentions) for entry in step["shares"] or ()) or None
    mention, drop = step.get("mention"), step.get("drop_action")
    if mention is None:
        fits = bool(links) and len(scores) == 1 + len(links) and drop is None
    else:
        [mention] = _below(mentions, [mention])
        fits = len(scores) >= 2 + len(links) and drop in (None, len(scores) - 1)
        fits &= not any(rewards[1 + len(links) : -1 if drop else None])
    votes = tuple(map(_number, step.get("votes") or ())) or None
    fits &= len(rewards) == len(scores) == len(votes or scores)
    if not fits or len(shares or links) != len(links):
        raise ValueError("a step's links, scores, rewards and shares do not match")
    _number(max(scores))
    [action] = _below(len(scores), [step["action"]])
    score, forced = _number(step["score"]), bool(step["forced"])
    return Decision(
        links, scores, action, rewards, score, forced, shares, mention, drop and int(drop), votes
    )


def _shares(entry: dict[str, Any], mentions: int) -> Shares:
    rows, columns = _below(mentions, entry["rows"]), _below(mentions, entry["columns"])
    values = tuple(tuple(map(_number, row)) for row in entry["values"])
    if not rows or not columns or list(map(len, values)) != [len(columns)] * len(rows):
        raise ValueError("the shares of a merge are not a table of its mentions")
    rest = map(_number, (entry["other_pairs"], entry["cluster_features"]))
    return Shares(rows, columns, values, *rest)


def _spans(pairs: Any, tokens: int) -> tuple[Span, ...]:
    return tuple(Span(*_below(tokens + 1, pair)) for pair in pairs)


def _all(kind: type, values: Any) -> tuple[Any, ...]:
    if not isinstance(values, list) or any(type(value) is not kind for value in values):
        raise TypeError(f"expected a list of {kind.__name__}, not {values!r:.60}")
    return tuple(values)


def _below(limit: int, values: Any) -> tuple[int, ...]:
    if any(not 0 <= value < limit for value in _all(int, values)):
        raise ValueError(f"{values!r:.60} is outside 0 to {limit - 1}")
    return tuple(values)


def _number(value: Any) -> float:
    if not isfinite(value):
        raise ValueError(f"{value} is not a finite number")
    return float(value)
