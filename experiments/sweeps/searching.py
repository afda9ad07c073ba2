"""One search: each trial is a run, watched through its history and stopped if it lags."""

from collections import deque
from dataclasses import replace
from pathlib import Path

from clustercoref.errors import InputError
from clustercoref.experiments.runs.folder import locked
from clustercoref.experiments.runs.history import best_scoring
from clustercoref.experiments.sweeps.jobs import Job, Launcher
from clustercoref.experiments.sweeps.outcomes import SweptRun
from clustercoref.experiments.sweeps.plan import TRIALS_FOLDER, Search
from clustercoref.experiments.sweeps.study import Study
from clustercoref.experiments.sweeps.trials import TrialsFile
from clustercoref.terminal import say


class Searcher:
    def __init__(self, search: Search, out: Path) -> None:
        self.search, self._out = search, out
        self._folder = out / TRIALS_FOLDER / search.name
        self._causes: dict[int, str] = {}
        self._reported: dict[int, int] = {}  # how many epochs of each trial the study knows
        self.jobs: list[Job] = []  # of the trials drawn so far
        self._load()

    def trials(self) -> list[SweptRun]:
        return [self._trial(number) for number in range(self.search.trials)]

    def run(self, launcher: Launcher, at_once: int) -> None:
        with locked(self._folder, "searching"):
            self._load()  # another process may have drawn more
            seed = self.search.example().config.seed
            study = Study(self.search.space, self.search.prune_after, seed)
            waiting = self._recall(study) + deque(range(len(self.jobs), self.search.trials))
            running: dict[str, int] = {}
            while running or waiting:
                started = []
                while waiting and len(running) < at_once:
                    if (number := waiting.popleft()) == len(self.jobs):
                        self._draw(study)
                    started.append(self.jobs[number])
                    running[self.jobs[number].name] = number
                launcher.start(started)
                self._watch(launcher, study, running)

    def _load(self) -> None:
        space = {
            d.key: {"low": d.values[0], "high": d.values[1], "log": d.log}
            if d.is_range
            else d.values
            for d in self.search.space
        }
        self._file = TrialsFile(self._folder, space)
        drawn = min(len(self._file.trials), self.search.trials)
        self.jobs += map(self._job, range(len(self.jobs), drawn))

    def _job(self, number: int) -> Job:
        recipe = self.search.recipe(self._file.trials[number]["settings"])
        return recipe.job(self._name(number), self._out)

    def _name(self, number: int) -> str:
        return f"{TRIALS_FOLDER}/{self.search.name}/{number}"

    def _recall(self, study: Study) -> deque[int]:
        """Tell it of the trials so far. Those that failed or were cut off are to be resumed."""
        unfinished: deque[int] = deque()
        for number in range(len(self.jobs)):
            trial = self._trial(number)
            study.recall(trial.settings)
            if trial.state == "to do":
                unfinished.append(number)
                continue
            for epoch, score in enumerate(self._scores(number), start=1):
                study.report(number, epoch, score)
            study.end(number, trial.state, trial.score)
        return unfinished

    def _draw(self, study: Study) -> None:
        self._file.trials.append({"settings": study.suggest(), "pruned_after": None})
        self.jobs.append(self._job(len(self.jobs)))
        self._file.save()

    def _watch(self, launcher: Launcher, study: Study, running: dict[str, int]) -> None:
        ended = launcher.ended()
        for name, number in list(running.items()):
            if epoch := self._lagging_at(number, study):
                self._file.trials[number]["pruned_after"] = epoch
                self._file.save()
                if name not in ended:
                    launcher.stop(name)
            elif name not in ended:
                continue
            elif (cause := ended[name]) or not self.jobs[number].done():
                self._causes[number] = cause or "it ended unfinished"
            trial = self._trial(running.pop(name))
            study.end(number, trial.state, trial.score)
            say(str(trial))

    def _lagging_at(self, number: int, study: Study) -> int | None:
        """Each new epoch is judged in turn, so the verdict does not depend on when we look."""
        scores = self._scores(number)
        for epoch in range(self._reported.get(number, 0) + 1, len(scores) + 1):
            study.report(number, epoch, scores[epoch - 1])
            self._reported[number] = epoch
            if epoch < self.jobs[number].config.epochs and study.would_prune(number):
                return epoch
        return None

    def _scores(self, number: int) -> list[float]:
        """The best dev score so far, after each of the learner's epochs."""
        try:
            history = self.jobs[number].run.history
        except InputError:  # its own job will say so
            return []
        among = self.jobs[number].config.best_among
        so_far = (history[: epoch["epoch"]] for epoch in history if epoch["stage"] == "train")
        scores = [best_scoring(epochs, among)["dev"]["conll"] for epochs in so_far]
        return scores[: self._file.trials[number]["pruned_after"]]

    def _trial(self, number: int) -> SweptRun:
        name = self._name(number)
        if number >= len(self.jobs):
            return SweptRun(name, self._out / name, "to do")
        entry = self._file.trials[number]
        trial = replace(
            self.jobs[number].outcome(self._causes.get(number)), settings=entry["settings"]
        )
        if entry["pruned_after"]:
            return replace(trial, state="pruned", score=max(self._scores(number), default=None))
        return trial
