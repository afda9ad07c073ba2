import numpy as np
import pytest

from clustercoref.agents import BatchPolicy, Resolver, RuleDetector
from clustercoref.formats.text import tokenise

FILLER = "then rain fell. " * 60


class NearNames(BatchPolicy):
    """Links mentions with one first word, but only over a short distance, and never to a plan."""

    def encode(self, document, mentions):
        words = [
            document.text(s) if "Plan" in document.text(s) else document.tokens[s[0]]
            for s in mentions
        ]
        return np.array(words), np.array([span.start for span in mentions])

    def scores(self, encoded, offers):
        (words, starts), i, j = encoded, offers.anaphors, offers.antecedents
        return np.insert(
            1.0 * (words[i] == words[j]) * (abs(starts[i] - starts[j]) < 50), 0, 0.5, 1
        )


def joined(opening, closing, cut=str):
    """The clusters with a name in them, and each mention's probability."""
    text = cut(f"{opening}\n\n{FILLER}\n\n{closing}")
    clusters = Resolver(NearNames(), RuleDetector()).predict(text).clusters
    named = (c for c in clusters if c[0].text.startswith(("Noah", "Marshall")))
    return [[(m.text, m.probability is not None) for m in cluster] for cluster in named]


def test_a_far_first_name_joins_its_full_name_in_raw_text_alone():
    parts = "We met Noah Baker.", "So we told Noah, and thanked Noah."
    assert joined(*parts) == [[("Noah Baker", False), ("Noah", True), ("Noah", True)]]
    given = joined(*parts, cut=lambda text: tokenise(text).document)
    assert given == [[("Noah", False), ("Noah", True)]]


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        ("I met Noah Baker. Then came Noah Smith.", "So we told Noah."),
        ("I read Marshall Plan.", "So we told Marshall."),
        ("I met Noah.", "So we told Noah Baker."),
    ],
)
def test_a_name_in_doubt_stays_apart(opening, closing):
    assert all(text.count(" ") for cluster in joined(opening, closing) for text, _ in cluster)
