import numpy as np
import pytest

from clustercoref.agents import BatchPolicy, Resolver, RuleDetector
from clustercoref.agents.resolving.first_names import join_first_names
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


def joined(opening, closing):
    resolver = Resolver(NearNames(), RuleDetector())
    document = tokenise(f"{opening}\n\n{FILLER}\n\n{closing}").document
    clusters, probabilities = resolver.predict(document, singletons=True).document.clusters, {}
    found = join_first_names(document, clusters, probabilities, resolver.predict)
    names = [sorted(map(document.text, spans)) for spans in found if len(spans) > 1]
    return names, list(map(document.text, probabilities))


def test_a_far_first_name_joins_its_full_name():
    found = joined("We met Noah Baker.", "So we told Noah, and thanked Noah.")
    assert ["Noah", "Noah", "Noah Baker"] in found[0] and found[1] == ["Noah"]


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        ("I met Noah Baker. Then came Noah Smith.", "So we told Noah."),
        ("I read Marshall Plan.", "So we told Marshall."),
        ("I met Noah.", "So we told Noah Baker."),
    ],
)
def test_a_name_in_doubt_stays_apart(opening, closing):
    assert joined(opening, closing)[1] == []
