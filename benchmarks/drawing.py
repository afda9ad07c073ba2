"""What play for the expected reward adds to greedy play, beside the encoder and on a book."""

from collections.abc import Iterator
from typing import Any

from benchmarks.measuring import seconds, with_encoder_seconds
from benchmarks.tables import Row
from benchmarks.workload import Workload, joined
from clustercoref import Document
from clustercoref.agents import Expectation
from clustercoref.agents.core.encoding import EncodedDocument, encode_document
from clustercoref.agents.core.expecting import deciding_game
from clustercoref.agents.core.loop import roll_out
from clustercoref.agents.core.model import evaluating
from clustercoref.experiments import load_config, load_policy


def measure(workload: Workload) -> Iterator[Row]:
    policy: Any = load_policy(workload.agent)
    expectation = Expectation(load_config("litbank").draws)

    def play(document: EncodedDocument, how: Expectation | None) -> float:
        policy.expectation = how
        return seconds(lambda: roll_out([deciding_game(document)]))

    def added(tokens: int) -> tuple[float, float]:
        """With the encoder's seconds. One more word makes a text that the cache does not hold."""
        text = joined([workload.book(tokens), Document("end", ("End",))]).without_clusters()
        found: list[EncodedDocument] = []
        with evaluating(policy):
            _, encoder = with_encoder_seconds(lambda: found.append(encode_document(policy, text)))
            return play(found[0], expectation) - play(found[0], None), encoder

    added(1)  # compiles and imports
    taken, encoder = added(1)
    yield Row("draws on one document", taken, "s", "its encoder", encoder)
    (tenth, _), (whole, encoder) = (added(workload.book_tokens // n) for n in (20, 2))
    yield Row("draws on half the book", whole, "s", "its encoder", encoder)
    yield Row("the same draws", whole, "s", "a tenth of that text", tenth)
