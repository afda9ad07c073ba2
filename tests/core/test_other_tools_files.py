"""Files as other tools and shared tasks write them, and folders as people keep them."""

import json
from dataclasses import replace

import pytest

from clustercoref import InputError, InputWarning, read_documents, write_documents

WORDS, TAGS = ["Ann", "is", "#", "1", "#best", "she"], ["NNP", "VBZ", "SYM", "CD", "JJ", "PRP"]
BRACKETS = ["(1)", "-", "(2", "2)", "-", "(1)"]
CLUSTERS = (((0, 1), (5, 6)), ((2, 4),))


def read(folder, name, text, **options):
    (folder / name).write_text(text)
    return read_documents(folder / name, **options)


@pytest.mark.parametrize("gap", ["\t", " "])
@pytest.mark.parametrize(
    ("row", "tagged"),
    [
        ("{word}", False),
        ("{word} {tag}", True),
        ("{n} {word}", False),
        ("{n} {word} {tag}", True),
        ("d {word}", False),
        ("d {n} {word}", False),
        ("d {n} {word} {tag}", True),
        ("d 0 {n} {word}", False),
        ("1{n} {n} {word}", False),
        ("t{n} 0 {n} {word} {tag}", True),
        ("7 0 {n} {word} {tag}", True),
        ("d - - {word} {tag} -", True),
        ("{n} {word} lemma _ {tag} _ _ _ 0 0 ROOT ROOT _ _ _ _", True),  # SemEval-2010
    ],
)
def test_the_word_is_found_in_every_layout(tmp_path, row, tagged, gap):
    rows = [
        f"{row.format(n=n, word=word, tag=tag)} {cell}".replace(" ", gap)
        for n, (word, tag, cell) in enumerate(zip(WORDS, TAGS, BRACKETS, strict=True), start=1)
    ]
    lines = ["#begin document d", "# a comment", *rows, "", "#end document d"]
    [document] = read(tmp_path, "d.conll", "\n".join(lines))
    assert (list(document.tokens), document.clusters) == (WORDS, CLUSTERS)
    assert document.tags == (tuple(TAGS) if tagged else None)
    assert not (document.speakers or document.parses)


def test_a_row_that_was_commented_out_is_no_word(tmp_path):
    text = "#begin document (d)\nd 0 0 a -\n#d 0 1 b (1)\nd 0 2 c -\n#end document"
    assert read(tmp_path, "d.conll", text)[0].tokens == ("a", "c")


@pytest.mark.parametrize("heading", ["#document", "# document b", "# newdoc id = b"])
def test_another_formats_heading_does_not_join_conll_documents(tmp_path, heading):
    text = f"#begin document (a)\nAnn (1)\n\n{heading}\nBob (1)\n#end document"
    with pytest.raises(InputError, match=r"d\.conll:4: a new document needs"):
        read(tmp_path, "d.conll", text)


def test_a_heading_without_a_name_parts_documents_in_brackets(tmp_path):
    documents = read(tmp_path, "d.brackets", "#document\n[Ann]1\n#document\n[Bob]1")
    assert [(d.id, d.tokens) for d in documents] == [("d-1", ("Ann",)), ("d-3", ("Bob",))]


def test_only_a_response_is_read_from_its_predictions(tmp_path):
    record = {"doc_key": "a", "sentences": [["x", "y"]], "clusters": [[[0, 0], [1, 1]]]}
    line = json.dumps(record | {"predicted_clusters": [[[0, 1]]]})
    assert read(tmp_path, "d.jsonl", line, response=True)[0].clusters == (((0, 2),),)
    with pytest.warns(InputWarning, match="passed over"):
        assert read(tmp_path, "d.jsonl", line)[0].clusters == (((0, 1), (1, 2)),)
    with pytest.raises(InputError, match=r"d\.jsonl:2: only some documents"):
        read(tmp_path, "d.jsonl", f"{line}\n{json.dumps(record)}", response=True)


def test_whole_numbers_may_have_a_point_as_a_data_frame_writes_them(tmp_path):
    line = '{"doc_key": "d", "sentences": [["a", "b"]], "clusters": [[[0.0, 1.0]]]}'
    assert read(tmp_path, "d.jsonl", line)[0].clusters == (((0, 2),),)
    with pytest.raises(InputError, match="not a pair of whole numbers"):
        read(tmp_path, "d.jsonl", line.replace("0.0", "0.5"))


PIECES = {
    "doc_key": "bc/show/00/show_0001_0",
    "sentences": [
        ["[CLS]", "Ann", "##ika", "left", ".", "Bye", "[SEP]"],
        ["[CLS]", "She", "sm", "##iled", "[SEP]"],
    ],
    "speakers": [["[SPL]", "A", "A", "A", "A", "B", "[SPL]"], ["[SPL]", "A", "A", "A", "[SPL]"]],
    "subtoken_map": [0, 0, 0, 1, 2, 3, 3, 3, 4, 5, 5, 5],
    "sentence_map": [0, 0, 0, 0, 0, 1, 2, 2, 2, 2, 2, 3],
    "clusters": [[[1, 2], [8, 8]]],
}


def test_word_pieces_are_joined_into_words(tmp_path):
    [document] = read(tmp_path, "d.jsonlines", json.dumps(PIECES))
    assert document.tokens == ("Annika", "left", ".", "Bye", "She", "smiled")
    assert document.sentences == ((0, 3), (3, 4), (4, 6))
    assert document.clusters == (((0, 1), (4, 5)),)
    assert (document.speakers, document.genre) == (tuple("AAABAA"), "bc")


def test_the_words_beside_the_pieces_are_preferred(tmp_path):
    words = ["Ånnika", "left", ".", "Bye", "She", "smiled"]
    [document] = read(tmp_path, "d.jsonl", json.dumps(PIECES | {"tokens": words}))
    assert list(document.tokens) == words


@pytest.mark.parametrize("numbers", [[0], "map", [1, *[0] * 11], [*[0] * 11, 10**9]])
def test_a_map_that_does_not_fit_the_pieces_is_refused(tmp_path, numbers):
    with pytest.raises(InputError, match=r"d\.jsonl:1: 'subtoken_map' must count up"):
        read(tmp_path, "d.jsonl", json.dumps(PIECES | {"subtoken_map": numbers}))


@pytest.mark.parametrize("genre", [None, "nw", "fiction"])
def test_a_stated_genre_wins_over_the_one_in_the_name(tmp_path, story, genre):
    document = replace(story, id="nw/a", genre=genre)
    write_documents([document], tmp_path / "d.jsonl")
    assert read_documents(tmp_path / "d.jsonl") == [document]


def test_a_folder_follows_links_once_and_leaves_out_hidden_copies(tmp_path, story):
    corpus = tmp_path / ".data" / "corpus"
    write_documents([story], corpus / "a.conll")
    write_documents([story], corpus / ".ipynb_checkpoints" / "a-checkpoint.conll")
    write_documents([replace(story, id="far")], tmp_path / "elsewhere" / "b.conll")
    for name in ("linked", "linked again"):
        (corpus / name).symlink_to(tmp_path / "elsewhere")
    (corpus / "loop").symlink_to(corpus)
    assert [document.id for document in read_documents(corpus)] == ["story", "far"]
    (corpus / "gone.conll").symlink_to(tmp_path / "gone")
    with pytest.raises(InputError, match=r"gone\.conll: No such file"):
        read_documents(corpus)


def test_a_sentence_that_a_trailing_tab_pads_to_the_others_width_keeps_its_mentions(tmp_path):
    rows = "d\t0\t0\tAnn\t(1)\t\n\nd\t0\t0\tShe\tPRP\t(1)\n"
    [document] = read(tmp_path, "d.conll", f"#begin document (d)\n{rows}#end document\n")
    assert document.clusters == (((0, 1), (1, 2)),)
