"""A trajectory as one self-contained HTML page."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from html import escape
from math import isfinite
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader

from clustercoref.envs import Decision, Shares, Trajectory
from clustercoref.experiments.inspection.wording import reward_title
from clustercoref.files import PathLike, write_text
from clustercoref.terminal import printable


@dataclass(frozen=True)
class Page:
    html: str = field(repr=False)

    def save(self, path: PathLike) -> None:
        write_text(Path(path).expanduser(), self.html)

    def _repr_html_(self) -> str:
        """For notebooks. The frame keeps the page's styles and keys apart from theirs."""
        style = "width: 100%; height: 820px; border: 0"
        source = escape(self.html)
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{source}"></iframe>'


def view(trajectory: Trajectory) -> Page:
    """The replay page. A notebook shows it, and `save` writes it."""
    templates = Environment(loader=FileSystemLoader(Path(__file__).parent), autoescape=True)
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    document = trajectory.document
    entity_of = {span: i for i, cluster in enumerate(document.clusters, 1) for span in cluster}
    data = {
        "tokens": list(map(printable, document.tokens)),
        "sentences": document.sentences,
        "mentions": trajectory.mentions,
        "gold": [entity_of.get(span) for span in trajectory.mentions] if entity_of else None,
        "firstScore": round(100 * trajectory.first_score, 2),
        "steps": list(map(_step, trajectory.steps)),
    }
    html = templates.get_template("page.html").render(
        title=printable(document.id),
        policy=printable(f"{trajectory.policy}, {trajectory.agenda}"),
        metric=printable(reward_title(trajectory)),
        data=data,
    )
    return Page(html)


def _step(step: Decision) -> dict[str, Any]:
    return {
        "links": step.links,
        "action": step.action,
        "best": step.best_action,
        "harmful": step.harmful,
        "forced": step.forced,
        "scores": _rounded(step.scores),
        "probabilities": _rounded(step.probabilities),
        "rewards": _rounded(100 * reward for reward in step.rewards),
        "score": round(100 * step.score, 2),
        "shares": step.shares and list(map(_shares, step.shares)),
    }


def _shares(shares: Shares) -> list[Any]:
    values = [_rounded(row, digits=2) for row in shares.values]
    rest = _rounded([shares.other_pairs, shares.cluster_features], digits=2)
    return [shares.rows, shares.columns, values, *rest]


def _rounded(values: Iterable[float], digits: int = 4) -> list[float | None]:
    return [round(value, digits) if isfinite(value) else None for value in values]
