"""The cases are model-written."""
# ruff: noqa: E501, RUF001

from itertools import pairwise

import pytest
from hypothesis import given, strategies as st

from clustercoref.features.dialogue import speakers_of
from clustercoref.formats.cleaning import clean
from clustercoref.formats.text import tokenise


def sentences(text, language=None):
    document = tokenise(text, language=language).with_paired_quotes()
    return " | ".join(map(document.text, document.sentences))


@pytest.mark.parametrize(
    ("saved", "seen"),
    [
        ("<b>Leona Pratt</b> came.<br/>She sat.", "Leona Pratt came.\nShe sat."),
        ('<P class=a>Ann met\n  Bo<p>"He" sat<!-- it -->.', 'Ann met Bo\n\n"He" sat.'),
        ("<!DOCTYPE html><style>a>b{}</style><script>if(a<b)c()</script><h1>Ann</h1>", "Ann"),
        ("<ul><li>eggs</li><li>milk</li></ul>", "eggs\n\nmilk"),
        ("<name>Zoë</name>&nbsp;&amp; Bo&#39;s &lt; cat", "Zoë & Bo's < cat"),
        ("If x<y, <i>Ann</i> wins", "If x<y, Ann wins"),
        ("We saw [the museum](https://example.org/m_(1) 'A b'). It", "We saw the museum. It"),
        ("Zoë saw [Bo][b] ![a cat](c.png)\n\n[b]: https://example.org", "Zoë saw Bo"),
        ("# The *mill*\nit is **old**, _big_ and `red`", "The mill\n\nit is old, big and red"),
        ('[[Ann]] met [[Bo Li|Bo]].[[1]](#note) <img alt="<3">', "Ann met Bo."),
        ("**安娜**丢了钥匙", "安娜丢了钥匙"),
        ("> Ann met\n> the mayor.", "Ann met the mayor."),
        ("| who | age |\n|--|--|\n| Ann | 3 |", "who\n\nage\n\nAnn\n\n3"),
        ("By Edith Calloway.[1][23] She left.[citation needed]", "By Edith Calloway. She left."),
        ("Edith [2, 4] left.¹ Bo[a] sat.<sup><a href=#n>[3]</a></sup>", "Edith left. Bo sat."),
        ("Edith left.[^1] Bo sat.[when?] So[2](n.html)", "Edith left. Bo sat. So"),
        ("The commit-\r\n  tee met Mc\xad\nCoy", "The committee met McCoy"),
        (
            "Ann Har-\nper, an Anglo-\nSaxon, is well-\nknown",
            "Ann Harper, an Anglo-Saxon, is well-known",
        ),
        ("A tax-free and tax-\nfree son-in-\nlaw", "A tax-free and tax-free son-in-law"),
        ("pre-\nand post-war", "pre- and post-war"),
        ("The \ufb01rm's o\ufb03ce", "The firm's office"),
        ("\x1b[1;31mAnn\x1b[0m met \x1b]8;;http://a.b\x1b\\Bo\x1b]8;;\x1b\\.", "Ann met Bo."),
        ("\ufeff# Ann\rShe sat", "Ann\n\nShe sat"),
    ],
)
def test_a_saved_text_is_read_as_its_clean_form(saved, seen):
    assert sentences(saved) == sentences(seen)


@pytest.mark.parametrize(
    "text",
    [
        "Write if a<b and c>d, or use List<String> or a <script> tag.",
        "2*3*4 is snake_case_name, and f*ck is no sh*t",
        "``Go,'' said he. ``Now.'' `Why,' said she, `not?'",
        "AT&T and R&D; see a?b=1&copy=2",
        "[T]he act [of 1999] [sic] has 3 m² [1999]",
        "[Elsa]: hello\n\n[Elsa]: I left",
        "- eggs\n- milk\n\n1. Go\n\n    Ann sat at\n10:30 by Tom: a man.",
    ],
)
def test_what_only_looks_like_markup_stays(text):
    assert clean(text).text == text


def test_offsets_point_into_the_saved_text():
    text = "😀 <b>Zoë</b> &amp; [the \ufb01rm](u) commit-\nted.[1]"
    assert [text[start:end] for start, end in tokenise(text).offsets] == [
        *["😀", "Zoë", "&amp;", "the", "\ufb01rm", "commit-\nted", "."]
    ]
    assert tokenise("<b>Ann</b>a", cuts=[3, 6]).document.tokens == ("Ann", "a")


PIECES = [
    *"aB.é她 \n\r*_`#|-<>[]()&\\!\ufb01\ud800\x00",
    "<b>",
    "</b>",
    "<p>",
    "<!--",
    "-->",
    "&lt;",
    "](u)",
    "[1]",
    "[09:15] ",
    "<![",
    "\n|-|\n",
    "<script>",
    "</script>",
    "<a> ",
]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_markup_gives_tokens_in_order(text):
    source = tokenise(text)
    assert all(a.start < a.end <= b.end and a.start <= b.start for a, b in pairwise(source.offsets))
    cleaned, seen = source.cleaned()
    assert all(
        t in cleaned.text[slice(*s)] or not t.isascii() or "\ud800" in text
        for t, s in zip(seen.document.tokens, seen.offsets, strict=True)
    )


@pytest.mark.parametrize(
    "layout",
    [
        "[09:1{n}] {name}: {said}",
        "[2024-03-12 09:1{n}:30] <{name}> {said}",
        "12/03/2024, 9:1{n} PM - {name}: {said}",
        "[Mon, 3 Mar 09:1{n}] {name}: {said}",
        "{name} [09:1{n}]: {said}",
        "{name}  9:1{n} AM\n{said}",
        "{name} — Today at 9:1{n} AM\n{said}",
        "**{name}:** {said}",
    ],
)
def test_a_chat_is_read_without_its_time_stamps(layout):
    turns = [
        ("Elsa", "my build has been failing since about half past four"),
        ("Kofi", "send me it"),
    ]
    chat = "\n".join(layout.format(n=n, name=a, said=b) for n, (a, b) in enumerate(turns))
    assert sentences(chat) == " | ".join(f"{name} : {said}" for name, said in turns)
    assert speakers_of(tokenise(chat).document)[-3:] == ["Kofi"] * 3


def test_a_turn_starts_after_a_turn_of_several_lines():
    turn = "elsa: my build has been failing since about half past four\nand nobody on the whole team has been able to say why"
    assert sentences(f"{turn}\nkofi: ok").endswith("say why | kofi : ok")


@pytest.mark.parametrize(
    ("language", "wanted"),
    [
        (None, "Kern Irrig. Dist. No. 7 sued Acme Mfg. Co. in May . | It lost ."),
        (None, "The Irrig. Dist. sued . | We paid the Irrig. Dist . | It won ."),
        (None, "Ask Bob . | Fig. 2 and Eq. 3 show it , as Li et al . ( 2004 ) did ."),
        (None, "They got cyclosporin A . | They met John F. Kennedy . | So did I . | He sat ."),
        (None, "We gave cyclosporin A . | Mice like cyclosporin A and vitamin B . | Rats do ."),
        (None, "I met Ann . | 3 days later approx. 20 came ."),
        (None, "He was ill . | Tom told me . | No . | It was Dr. Who ."),
        ("de", "Am 3. Mai kam Dr. Weber . | Er blieb bis 1990 . | Sie ging ."),
        ("fr", "M. Dupont dort . | Il rêve ."),
        ("es", "El Sr. Díaz llegó . | ¿ Dónde está ?"),
        ("nl", "Hij zag o.a. Piet . | Die ging ."),
        ("no", "Hun kom kl. 5 i dag . | Han gikk ."),
        ("ru", "А. С. Пушкин жил здесь . | Он писал ."),
        ("ko", "안나는 열쇠를 잃었다 . | 그녀는 찾았다 ."),
        ("zz", "Aba ba . | Ca da ."),
    ],
)
def test_where_sentences_end(language, wanted):
    text = wanted.replace("| ", "")
    for mark in (" .", " ,", " )", " ?", "( ", "¿ "):
        text = text.replace(mark, mark.strip())
    assert sentences(text, language) == wanted


@pytest.mark.parametrize(
    ("language", "wanted"),
    [
        (None, "安娜 丢 了 她 的 钥匙 。 | 她 后来 找到 了 它们 。"),
        ("zh", "他 说 ： “ 好 。 ” | 其他 人 走了 ！"),
        ("ja", "アンナ は 鍵 を なく した 。 | 彼女 は それ を 見 た 。"),
        ("th", "เธอ พบ มัน"),
    ],
)
def test_a_script_without_spaces_is_cut_into_words(language, wanted):
    assert sentences(wanted.replace("|", "").replace(" ", ""), language) == wanted


@pytest.mark.parametrize("marks", ["„“", "»«"])
def test_german_quotations_are_paired(marks):
    text = "{0}Ich gehe.{1} Er blieb. {0}Gut{1}, sagte er.".format(*marks)
    assert sentences(text, "de") == "“ Ich gehe . ” | Er blieb . | “ Gut ” , sagte er ."
