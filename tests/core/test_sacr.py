import unicodedata

import pytest

from clustercoref import InputError, read_documents, write_documents

TEXT = """\
{A:EN="p PER",head=0 J}’étais chez {B:EN="f FAC" {C M. Rémi}  et {C son} frère} .
« Vient{C:EN="p PER" -il} ? » {A Je} ris

Près d{D u port}

#COLOR:A=hsl(0, 100%, 80%)
#TOKENIZATION-TYPE:1
"""


def read(folder, text):
    (folder / "d.sacr").write_text(text)
    return read_documents(folder / "d.sacr")


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_tokens_sentences_and_nested_mentions(tmp_path, form):
    [document] = read(tmp_path, unicodedata.normalize(form, TEXT))
    assert list(map(document.text, document.sentences)) == [
        "J’ étais chez M. Rémi et son frère .",
        "« Vient - il ? »",
        "Je ris",
        "Près d u port",
    ]
    assert [list(map(document.text, cluster)) for cluster in document.clusters] == [
        ["J’", "Je"],
        ["M. Rémi", "son", "- il"],
        ["M. Rémi et son frère"],
        ["u port"],
    ]


def test_two_labellings_of_a_text_have_the_same_tokens(tmp_path):
    [one], [other] = (read(tmp_path, text) for text in ("{A l}'ami dit{A -il}", "{A l'ami} dit-il"))
    assert one.tokens == other.tokens


@pytest.mark.parametrize("quotes", ["''", "“”", "‘’", "„“", "””", '“"', ("« ", " »")])
def test_a_property_may_have_any_quotation_marks(tmp_path, quotes):
    typed = TEXT.replace('="', f"={quotes[0]}").replace('PER"', f"PER{quotes[1]}")
    assert read(tmp_path, typed.replace('FAC"', f"FAC{quotes[1]}")) == read(tmp_path, TEXT)


def test_a_hashtag_starts_text_and_not_a_comment(tmp_path):
    [document] = read(tmp_path, "#title: Un\n# Note\n## {B Bob}\n#MeToo a dit {A Anne}.\n*****")
    assert document.tokens == ("#", "MeToo", "a", "dit", "Anne", ".")
    assert document.clusters == (((4, 5),),)


def test_a_text_id_names_a_document(tmp_path):
    documents = read(tmp_path, "#textid: a\n{A Ann}\n#textid:b\n\n{A Bob}")
    assert [(d.id, d.tokens) for d in documents] == [("a", ("Ann",)), ("b", ("Bob",))]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Oui\n{A Ann", "d.sacr:2: unclosed bracket"),
        ("Ann}", "d.sacr:1: unopened bracket"),
        ("{A }", "d.sacr:1: a mention of A has no words"),
        ('{A:EN="p PER Ann}', "d.sacr:1: .* is not like"),
        ("{A:EN='p PER Ann}", "d.sacr:1: .* is not like"),
        ('{A:EN="p PER Ann} dit " oui', "d.sacr:1: .* is not like"),
        ('{A:EN= "p PER" Ann}', "d.sacr:1: .* is not like"),
        ('{A EN="p PER" Ann}', "d.sacr:1: .* is not like"),
        ('{A:head=0 EN="p PER" Ann}', "d.sacr:1: .* is not like"),
        ("Oui\n#MeToo est là.", "d.sacr:2: this line may be text or a comment"),
        ("# {A Anne} rit.", "d.sacr:1: this line may be text or a comment"),
        ("#MeToo : {A Anne} rit.", "d.sacr:1: this line may be text or a comment"),
        ("#COLOR:A=red", "the file is empty"),
    ],
)
def test_bad_input_names_its_place_and_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


def test_it_is_not_written(tmp_path, story):
    with pytest.raises(InputError, match="unknown format to write"):
        write_documents([story], tmp_path / "d.sacr")
