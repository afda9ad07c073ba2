"""A response is scored only against the key of the same text."""

from dataclasses import replace

import pytest

from clustercoref import InputError, InputWarning, parse_brackets
from clustercoref.metrics import score_documents

KEY = parse_brackets("Well .\n[Zoë]1 ( 1/2 ) said “ [I]1 can't go , R&D ” [her]1 way")


def respelled(*changes):
    tokens = list(KEY.tokens)
    for old, new in changes:
        tokens[tokens.index(old)] = new
    return replace(KEY, tokens=tokens)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "response",
    [
        respelled(("(", "-LRB-"), (")", "-rrb-"), ("1/2", r"1\/2"), ("“", "``"), ("”", '"')),
        respelled(("Zoë", "zoe"), ("can't", "can’t"), ("R&D", "R&amp;D"), (".", "/.")),
        respelled(("Zoë", "[UNK]")),
        *(replace(KEY, tokens=[mask] * len(KEY.tokens)) for mask in ("_", "-", "[WORD]", "___")),
    ],
)
def test_harmless_spellings_pass_on_either_side(response):
    assert score_documents([KEY], [response]).conll == 1
    assert score_documents([response], [KEY]).conll == 1


@pytest.mark.parametrize(
    ("response", "first"),
    [
        (replace(KEY, tokens=list("abcdefghijklmnop")), "word 1 of sentence 1 is 'Well' in"),
        (respelled(("I", "we")), "word 7 of sentence 2 is 'I' in the key, and 'we' in the resp"),
        (respelled(("can't", "ca"), ("go", "n't"), (",", "go")), "word 8 of sentence 2"),
    ],
    ids=["unrelated", "in a mention", "split"],
)
def test_other_words_are_refused_unless_told_otherwise(response, first):
    with pytest.raises(InputError, match=f"{first}.*--ignore-words"):
        score_documents([KEY], [response])
    assert score_documents([KEY], [response], ignore_words=True).conll == 1


def test_a_lone_word_outside_the_mentions_gets_a_warning():
    with pytest.warns(InputWarning, match="'said' in the key, and 'says'"):
        assert score_documents([KEY], [respelled(("said", "says"))]).conll == 1


def test_another_number_of_tokens_is_always_refused_where_it_begins():
    key, response = parse_brackets("[I]1 can't [go]1"), parse_brackets("[I]1 ca n't [go]1")
    with pytest.raises(InputError, match="3 in the key, 4 in the response; word 2 of sentence 1"):
        score_documents([key], [response], ignore_words=True)


@pytest.mark.filterwarnings("error")
def test_a_doc_key_meets_its_name_and_part():
    texts = [parse_brackets(f"[{word}]1 [{word}]1") for word in "abc"]
    conll, jsonl = (
        [replace(text, id=name) for text, name in zip(texts, names, strict=True)]
        for names in (["n", "n#2", "n_0"], ["n_0", "n_2", "n_0_0"])
    )
    assert score_documents(conll, jsonl).conll == score_documents(jsonl, conll).conll == 1


@pytest.mark.parametrize(
    ("text", "singletons", "note", "conll"),
    [
        ("a b", "keep", "the key has no cluster", 0),
        ("[a]1 [b]2", "keep", "MUC is 0, as in the official scorer", 2 / 3),
        ("[a]1 [b]2", "drop", "only singletons, which are dropped", 0),
    ],
)
def test_a_key_without_links_gets_a_note(text, singletons, note, conll):
    key = [parse_brackets(text)]
    with pytest.warns(InputWarning, match=note):
        assert score_documents(key, key, singletons).conll == conll
