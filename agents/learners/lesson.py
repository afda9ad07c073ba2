"""What a learner is given for each training document."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import torch

from clustercoref.agents.core.encoding import (
    EncodedDocument,
    encode_mentions,
    mentions_in,
    read_text,
)
from clustercoref.agents.core.loop import ChooseActions, Watch, roll_out, sampler
from clustercoref.agents.core.model import detector_of
from clustercoref.agents.core.passage import Passage
from clustercoref.agents.core.playthrough import Choose, Playthrough, play_through
from clustercoref.agents.core.policy import BatchPolicy
from clustercoref.agents.core.rollouts import Rollouts
from clustercoref.document import Document, Span
from clustercoref.metrics import Metric


@dataclass(frozen=True)
class Lesson:
    """One training document or piece of a book, with the run's reward and random numbers.

    It is played on the mentions of the policy's detector or, without one, the gold mentions. Until
    the optimiser's next step, `document` then carries their encoding to the supervised losses.
    """

    document: Document
    epoch: int  # from 0, not counting pretraining
    random: np.random.Generator
    reward: str | Metric = "b3"
    singletons: str = "keep"
    steps: list[int] = field(default_factory=list, init=False)  # of each roll-out so far

    def __post_init__(self) -> None:
        object.__setattr__(self, "document", Passage.of(self.document).with_outputs({}))

    def roll_out(
        self,
        policy: BatchPolicy,
        games: int = 1,
        choose: ChooseActions | None = None,
        watch: Watch | None = None,
    ) -> Rollouts:
        """Encode the document once, and play so many games of it.

        `choose(offers, scores)` gives their actions; by default they are sampled. Before each
        step `watch` gets the `Episodes`, whose `action_rewards()` read the gold.
        """
        return roll_out_all(policy, [self], games, choose, watch)

    def play(self, policy: BatchPolicy, choose: Choose) -> Playthrough:
        """One game, a state at a time."""
        return play_through(partial(self.roll_out, policy, 1), choose)

    def encode(
        self, policy: BatchPolicy, mentions: tuple[Span, ...] | None = None
    ) -> EncodedDocument:
        """Encode the mentions that the model finds, or those that are given."""
        text = self.read(policy)
        if mentions is None:
            mentions = mentions_in(text, self.document, detector_of(policy))
        encoded = encode_mentions(policy, self.document, text, mentions)
        self._carry(encoded.gold)
        return encoded

    def read(self, policy: BatchPolicy) -> Passage:
        """Run the model's encoder and its detector, but not its policy."""
        self._carry(text := read_text(policy, self.document, detector_of(policy)))
        return text

    def forget(self) -> None:
        """What was computed is spent once the weights change."""
        Passage.of(self.document).outputs.clear()

    def _carry(self, passage: Passage) -> None:
        if torch.is_grad_enabled():  # a loss can use no other
            self.forget()
            Passage.of(self.document).outputs.update(passage.outputs)


def roll_out_all(
    policy: BatchPolicy,
    lessons: Sequence[Lesson],
    games: int = 1,
    choose: ChooseActions | None = None,
    watch: Watch | None = None,
) -> Rollouts:
    first, encoded = lessons[0], [lesson.encode(policy) for lesson in lessons]
    choose = choose or sampler(first.random)
    played = roll_out(encoded, games, choose, watch, first.reward, first.singletons)
    first.steps.append(int(played.live.sum()))
    for number, document in enumerate(encoded):
        if not document.gold.is_whole:  # the next piece goes on from this one's first game
            document.gold.piece.taken[:] = played.links_taken(number * games)
    return played
