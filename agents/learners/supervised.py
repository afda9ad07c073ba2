"""Training on the right answers, with no reward."""

from collections.abc import Iterator

from clustercoref.agents.core.model import HasLoss
from clustercoref.agents.core.oracle import oracle_scores
from clustercoref.agents.core.policy import BatchPolicy
from clustercoref.agents.learners.base import Learner, Update
from clustercoref.agents.learners.lesson import Lesson
from clustercoref.agents.learners.rescoring import rescore
from clustercoref.agents.learners.terms import episode_logs, log_probabilities


class Supervised(Learner):
    """Minimises `policy.loss(document)`: for the ranker, the marginal likelihood of the right
    antecedents (Durrett and Klein, EMNLP 2013). A policy without one imitates the oracle."""

    def updates(self, policy: BatchPolicy, lesson: Lesson) -> Iterator[Update]:
        if isinstance(policy, HasLoss):
            lesson.read(policy)  # once, for this loss and the detector's
            yield Update(policy.loss(lesson.document))
            return
        oracle = oracle_scores([lesson.document])
        played = lesson.roll_out(policy, 1, lambda offers, _: oracle(offers).argmax(axis=1))
        if played.moves:
            scores = rescore(played)
            yield Update(-log_probabilities(scores, played).mean(), episode_logs(played, scores))
