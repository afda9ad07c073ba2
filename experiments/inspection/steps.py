"""One trajectory's steps in the terminal. Scores and rewards are in points, out of 100."""

from collections.abc import Iterator

from clustercoref.envs import Shares, Trajectory
from clustercoref.experiments.console import print_table
from clustercoref.experiments.inspection import figures
from clustercoref.experiments.inspection.wording import group, in_context, short
from clustercoref.terminal import printable

_PAIRS_SHOWN = 5


def costliest(trajectory: Trajectory) -> list[int]:
    """The numbers of the steps that gave up reward, the costliest first."""
    steps = dict(enumerate(trajectory.steps, start=1))
    costly = [number for number, step in steps.items() if step.best_action != step.action]
    return sorted(costly, key=lambda number: -steps[number].cost)


def print_step(trajectory: Trajectory, number: int) -> None:
    print("\n".join(map(printable, ["", *_step_lines(trajectory, number)])))


def print_actions(trajectory: Trajectory, number: int) -> None:
    """All that a step offered, and what the score of the merge in question is made of."""
    step, rows = trajectory.steps[number - 1], []
    rewards = figures.rewards(step, trajectory)
    for action in step.actions:
        probability = step.probabilities[action]
        marks = ["chosen"] * (action == step.action)
        marks += ["best"] * (trajectory.has_gold and action == step.best_action)
        reward = rewards[action] if trajectory.has_gold else ""
        cells = [figures.score(step.scores[action]), figures.probability(probability), reward]
        rows.append([str(action), ", ".join(marks), _action(trajectory, number, action), *cells])
    print()
    print_table(["action", "", "clusters", "score", "probability", "reward"], rows, text_columns=3)
    if step.shares and step.link(action := step.action or step.best_action):
        print(f"\nWhat the score of action {action} is made of:")
        _print_shares(trajectory, step.shares[action - 1])


def _step_lines(trajectory: Trajectory, number: int) -> Iterator[str]:
    step, document, spans = trajectory.steps[number - 1], trajectory.document, trajectory.mentions

    def action_lines(label: str, action: int) -> Iterator[str]:
        yield f"  {label:7}{action}: {_action(trajectory, number, action)}"
        line = f"probability {figures.probability(step.probabilities[action])}"
        if trajectory.has_gold:
            line += f", reward {figures.rewards(step, trajectory)[action]}"
        yield f"{'':12}{line}"
        if link := step.link(action):
            i, j = link
            if i != anaphor:
                yield f"{'':12}from: {in_context(document, spans[i])}"
            yield f"{'':12}to: {in_context(document, spans[j])}"

    anaphor = step.links[max(step.action - 1, 0)][0] if step.mention is None else step.mention
    yield f"step {number}: {in_context(document, spans[anaphor])}"
    yield from action_lines("forced" if step.forced else "chose", step.action)
    if step.link(step.action) and step.shares:
        share, i, j = step.shares[step.action - 1].pairs()[0]
        pair = f"[{short(document, spans[i])}] and [{short(document, spans[j])}]"
        yield f"{'':12}largest share of its score: {pair}, {figures.share(share)}"
    if step.best_action != step.action:
        yield from action_lines("best", step.best_action)


def _action(trajectory: Trajectory, number: int, action: int) -> str:
    if not action:
        return "pass"
    if action == trajectory.steps[number - 1].drop_action:
        return "drop"
    return " + ".join(
        group(trajectory.document, (trajectory.mentions[i] for i in cluster))
        for cluster in trajectory.candidates[number - 1][action - 1]
    )


def _print_shares(trajectory: Trajectory, shares: Shares) -> None:
    document, spans = trajectory.document, trajectory.mentions
    pairs = sorted(shares.pairs(), key=lambda pair: -abs(pair[0]))
    rows = [
        [short(document, spans[i]), in_context(document, spans[j]), figures.share(share)]
        for share, i, j in pairs[:_PAIRS_SHOWN]
    ]
    if len(pairs) > _PAIRS_SHOWN:
        others = shares.other_pairs + sum(share for share, _, _ in pairs[_PAIRS_SHOWN:])
        rows.append(["other pairs", "", figures.share(others)])
    rows.append(["cluster features", "", figures.share(shares.cluster_features)])
    print_table(["mention", "with", "share"], rows, text_columns=2)
