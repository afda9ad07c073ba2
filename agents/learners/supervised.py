"""Training on the right answers, with no reward."""

from collections.abc import Iterator
from typing import Any

from clustercoref.agents.learners.base import Learner, Lesson, Update
from clustercoref.agents.learners.terms import episode_logs, log_probabilities, score_matrix
from clustercoref.agents.systems.baselines import Oracle


class Supervised(Learner):
    """Minimises `policy.loss(document)`: for the ranker, the marginal likelihood of the right
    antecedents (Durrett and Klein, EMNLP 2013). A policy without one imitates the oracle."""

    def updates(self, policy: Any, lesson: Lesson) -> Iterator[Update]:
        if hasattr(policy, "loss"):
            yield Update(policy.loss(lesson.document))
            return
        oracle = Oracle(lesson.document.clusters)
        played = lesson.play(policy, lambda episode, _: oracle.best_action(episode.state))
        if played.steps:
            scores = score_matrix(policy, played.states)
            yield Update(-log_probabilities(scores, played).mean(), episode_logs(played, scores))
