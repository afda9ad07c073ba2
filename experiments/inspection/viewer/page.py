"""A trajectory, or two side by side, as one self-contained HTML page."""

from base64 import b64encode
from dataclasses import dataclass, field
from html import escape
from pathlib import Path

from jinja2 import Environment, FileSystemLoader

from clustercoref.envs import Trajectory
from clustercoref.errors import InputError
from clustercoref.experiments.inspection.differences import check_same_document
from clustercoref.experiments.inspection.viewer.captions import caption
from clustercoref.experiments.inspection.viewer.packing import packed
from clustercoref.experiments.inspection.wording import reward_title
from clustercoref.files import PathLike, write_text
from clustercoref.terminal import printable

_FOLDER = Path(__file__).parent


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


def view(trajectory: Trajectory, other: Trajectory | None = None) -> Page:
    """The replay page. A notebook shows it, and `save` writes it.

    Args:
        trajectory: The episode to replay.
        other: A second episode on the same document, which the page shows beside the first.
    """
    trajectories, metric = [trajectory], reward_title(trajectory)
    scoring = trajectory.reward, trajectory.singletons
    if other:
        check_same_document(trajectory, other)
        if other.has_gold and (other.reward, other.singletons) != scoring:
            raise InputError(f"one has rewards in {metric}, and the other in {reward_title(other)}")
        trajectories.append(other)
    templates = Environment(loader=FileSystemLoader(_FOLDER), autoescape=True)
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    html = templates.get_template("page.html").render(
        title=printable(trajectory.document.id),
        metric=printable(reward_title(*trajectories)),
        has_gold=trajectory.has_gold,
        captions=list(map(caption, trajectories)),
        data=packed(trajectories),
        import_map={"imports": {path.name: _url(path) for path in sorted(_FOLDER.glob("*.js"))}},
    )
    return Page(html)


def _url(script: Path) -> str:
    """With these in an import map, the scripts are modules though the page is one file."""
    return f"data:text/javascript;base64,{b64encode(script.read_bytes()).decode()}"
