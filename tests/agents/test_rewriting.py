"""The clusters and the wanted texts are model-labelled."""
# ruff: noqa: E501

import re

import pytest
from hypothesis import given, strategies as st

from clustercoref import Document, InputError, Span
from clustercoref.agents.resolving.rewriting import rewrite
from clustercoref.formats.text import Tokenised, tokenise

# Each case is typed text with its clusters, then after "=>" what it becomes, unless it stays.
CASES = {
    "capitals": """
        [Tom]1 came. [[His]1 daughter]2 sang. We paid [her]2. => Tom came. Tom's daughter sang. We paid Tom's daughter.
        [Mr. Brown]1 left. [[His]1 wife]2 took [her]2 hat. => Mr. Brown left. Mr. Brown's wife took Mr. Brown's wife's hat.
        [The cook]1 left. [[Her]1 cat]2 hid. We fed [it]2. => The cook left. The cook's cat hid. We fed the cook's cat.
        [Her cat]1 hid. We fed [it]1. => Her cat hid. We fed her cat.
        [Ida's son]1 won. We met [him]1. => Ida's son won. We met Ida's son.
        We saw [The Hague]1 and liked [it]1. => We saw The Hague and liked The Hague.
        We use [eBay]1. [It]1 is cheap. => We use eBay. eBay is cheap.
        [IBM]1 cut [its]1 prices. => IBM cut IBM's prices.
        [Acme Steel]1 cut [its]1 prices. => Acme Steel cut Acme Steel's prices.
        [Paris]1 is big. [It]1 is old. => Paris is big. Paris is old.
        [Water]1 is scarce. We save [it]1.
        [Yesterday's talk]1 was dull. I hated [it]1.
    """,
    "her": """
        [Nora]1 rang, so I called [her]1 back.
        [Nora]1 sang, and Bo gave [her]1 flowers.
        [Nora]1 came. The joke made [her]1 laugh.
        [Nora]1 was ill. Bo drove [her]1 home.
        [Nora]1 came. Bo greeted [her]1 warmly.
        [Nora]1 came. We met [her]1 last week.
        [Nora]1 came. Bo followed [her]1 every move.
        [Nora]1 came. Bo owed [her]1 $5.
        [Nora]1 has hurt [her]1 back. => Nora has hurt Nora's back.
        Nora rang. [Sam]1 called [her]1 back.
        My aunt wrote. [Sam]1 phoned [her]1 later.
        Nora sang. [Sam]1 gave [her]1 flowers.
        Nora sang. [Ann]1 took [her]1 hat. => Nora sang. Ann took Ann's hat.
        [Tom]2 said [he]2 won. [Ann]1 hurt [her]1 back. => Tom said Tom won. Ann hurt Ann's back.
        The aunt of [Nora]1 called [her]1 back.
        [Nora]1 came. I found [[her]1 keys]2. => Nora came. I found Nora's keys.
        [Nora]1 came. Bo sat in [her]1 chair. => Nora came. Bo sat in Nora's chair.
        [Nora]1 fell. [Her]1 back hurt. => Nora fell. Nora's back hurt.
        [Nora]1 ate. I met [her]1 during lunch. => Nora ate. I met Nora during lunch.
        [Nora]1 came. "I like [her]1" was all. => Nora came. "I like Nora" was all.
    """,
    "events": """
        Prices [rose]1 sharply. [It]1 worried the bank.
        Bo [resigns]1 today, and [it]1 hurts.
        [The dam]1 burst overnight. Nobody had predicted [it]1.
        [The firm]1 failed. [It]1 had happened before, and Bo saw [it]1 coming.
        [The dam]1 burst. Nobody had mended [it]1. => The dam burst. Nobody had mended the dam.
        [Run]1 daily. [It]1 helps.
        I know [that he lied]1. [It]1 hurts.
        Prices [rose]1. [The rise]1 hurt, and [it]1 lasted. => Prices rose. The rise hurt, and the rise lasted.
    """,
    "pronouns are no names": """
        [They both]1 left. I missed [them]1.
        [All of them]1 left. I missed [them]1.
        [We two]1 met. [That]2 was odd, and I liked [it]2.
        [Ann and Bo]1 left. I missed [them]1 both.
        “[My dad]1 is ill,” said Bo. [He]1 was in bed.
        Mira: [My dad]1 is ill.\\nOwen: Is [he]1 in bed?
    """,
    "indefinites": """
        [A car]1 passed. [It]1 was red.
        [Two men]1 came. [They]1 sat down.
        I bought [apples]1. [They]1 were ripe.
        [Dogs]1 barked. I fed [them]1.
        [Some Germans]1 came. I met [them]1.
        [A car]1 passed. [It]1 was red. [The car]1 stopped. => A car passed. The car was red. The car stopped.
    """,
    "quantifiers": """
        [Nobody]1 lost [his]1 temper.
        [Every girl]1 took [her]1 seat.
        [No one]1 said [they]1 knew.
        Ask [whoever]1 lost [his]1 hat.
        [Neither Tom nor Bo]1 raised [his]1 hand.
    """,
    "fixed forms": """
        [Jonas]1 rang. [He]1'll come, [he]1’d said, and [he]1's glad.
        [The boys]1 rang. [They]1're late.
        [The user]1 may log in if [he]1 or [she]1 likes, with [his]1/[her]1 key.
        [Ann]1 is late, isn't [she]1?
        Is [Ann]1 late? Why isn't [she]1 here? => Is Ann late? Why isn't Ann here?
        [She]1 is [Ann Lee]1.
    """,
    "number": """
        [Robin]1 is new. [They]1 start on Monday.
        [The team]1 won. [They]1 are proud of [their]1 cup. => The team won. They are proud of the team's cup.
        [The Smiths]1 sold [their]1 car. [They]1 walk. => The Smiths sold the Smiths' car. The Smiths walk.
        [The gas]1 leaked. [Its]1 smell spread. => The gas leaked. The gas's smell spread.
        I met [James]1 and [their]1 dog. => I met James and James's dog.
        [The children]1 lost [their]1 way. => The children lost the children's way.
    """,
    "markup": """
        <b>[Leona Pratt]1</b> came. <i>[She]1</i> sat. => <b>Leona Pratt</b> came. <i>Leona Pratt</i> sat.
        [Leona <a href="x y">Pratt]1</a> came. [She]1 sat. => Leona <a href="x y">Pratt</a> came. Leona Pratt sat.
        **[Leona** Pratt]1 came. _[She]1_ sat. => **Leona** Pratt came. _Leona Pratt_ sat.
        [The &lt;b&gt; tag]1 is old. I use [it]1.
        [AT&amp;T]1 grew. [It]1 hired. => AT&amp;T grew. AT&amp;T hired.
        [The commit-\\ntee]1 met. [It]1 voted. => The commit-\\ntee met. The committee voted.
        [Ann]1 came. <b>[S</b>he]1 sat.
        [Ann (Nan]1) came. [She]1 sat.
    """,
    "long phrases": """
        [Ann, Bo and Cy]1 left. [They]1 ran. => Ann, Bo and Cy left. Ann, Bo and Cy ran.
        [The tall, dark man]1 left. [He]1 ran.
        [Ann Lee, our doctor,]1 left. [She]1 ran. => Ann Lee, our doctor, left. Ann Lee ran.
        [The man in the hat]1 lost [his]1 dog.
        [The man in the red hat and his wife]1 left. I saw [them]1.
        [The King of Spain]1 lost [his]1 dog. => The King of Spain lost the King of Spain's dog.
    """,
}


def typed(marked):
    """The text without its marks, and with the clusters that they give."""
    text, opened, clusters = "", [], {}
    for part in re.split(r"(\[|\]\d)", marked):
        if part == "[":
            opened.append(len(text))
        elif part.startswith("]"):
            clusters.setdefault(part, []).append((opened.pop(), len(text)))
        else:
            text += part
    source = tokenise(text, cuts={i for spans in clusters.values() for s in spans for i in s})
    spans = [[source.tokens_in(*span) for span in spans] for spans in clusters.values()]
    return source._replace(document=source.document.with_clusters(spans))


@pytest.mark.parametrize("kind", CASES)
def test_only_what_is_sure_is_rewritten(kind):
    cases = [
        line.strip().replace("\\n", "\n").partition(" => ")
        for line in CASES[kind].strip().splitlines()
    ]
    found = [rewrite(typed(marked)) for marked, _, _ in cases]
    assert found == [wanted or typed(marked).text for marked, _, wanted in cases]


@pytest.mark.parametrize(("text", "language"), [("Anna kam her.", "de"), ("安娜 找到 了 她", None)])
def test_another_language_is_refused(text, language):
    with pytest.raises(InputError, match="knows only English"):
        rewrite(tokenise(text, language=language))


def test_my_dad_is_not_another_speakers():
    def rewritten(speakers):
        document = Document("d", "My dad fell . He wept".split(), speakers=list(speakers))
        return rewrite(Tokenised.of(document.with_clusters([[Span(0, 2), Span(4, 5)]])))

    assert rewritten("AAAAAA") == "My dad fell . My dad wept"
    assert rewritten("AAAABB") == "My dad fell . He wept"


@pytest.mark.parametrize(("name", "wanted"), [((1, 2), "Ann"), ((1, 3), "She"), ((0, 2), "She")])
def test_an_empty_token_is_no_obstacle(name, wanted):
    document = Document("d", ["", "Ann", "", "fell", ".", "She", "wept"])
    text = rewrite(Tokenised.of(document.with_clusters([[name, Span(5, 6)]])))
    assert text == f" Ann  fell . {wanted} wept"


WORDS = "he Her her his They it Ann the The that dogs 's , . and who of \" is 7".split()


@given(st.lists(st.sampled_from(WORDS), min_size=1, max_size=12), st.data())
def test_any_clusters_change_nothing_but_pronouns(tokens, data):
    spans = [Span(a, b) for b in range(len(tokens) + 1) for a in range(b)]
    chosen = data.draw(st.sets(st.sampled_from(spans), max_size=4))
    chosen = sorted(chosen | {Span(i, i + 1) for i, t in enumerate(tokens) if t in WORDS[:7]})
    clusters = filter(None, [chosen[::2], chosen[1::2]])
    text = rewrite(Tokenised.of(Document("d", tokens).with_clusters(clusters)))
    assert re.fullmatch(" ".join(".+" if t in WORDS[:6] else re.escape(t) for t in tokens), text)
