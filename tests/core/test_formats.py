import contextlib
import csv
from dataclasses import FrozenInstanceError, replace
from itertools import pairwise

import pytest
from hypothesis import given, strategies as st

from clustercoref import (
    Document,
    InputError,
    InputWarning,
    Span,
    load_corpus,
    parse_brackets,
    read_documents,
    write_documents,
)

ENDINGS = [".conll", ".conllu", ".jsonl", ".brackets"]

ONTONOTES = """\
#begin document (bc/show/00/show_0001); part 002
bc/show/00/show_0001   2   0   The      DT  (TOP(S(NP*  -  -  -  Host_A  *  (ARG0*  (4
bc/show/00/show_0001   2   1   cook     NN          *)  -  -  -  Host_A  *       *)  4)
bc/show/00/show_0001   2   2   burnt   VBD        (VP*  -  -  -  Host_A  *     (V*)  -
bc/show/00/show_0001   2   3   his    PRP$        (NP*  -  -  -  Host_A  *  (ARG1*  (7|(4)
bc/show/00/show_0001   2   4   soup     NN       *))))  -  -  -  Host_A  *       *)  7)

bc/show/00/show_0001   2   0   Oh       UH  (TOP(INTJ*))  -  -  -  Guest  *  -

#end document
"""


def read(folder, name, text):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_documents(folder / name)


def conll(*rows):
    return "\n".join(["#begin document (d); part 000", *rows, "", "#end document", ""])


@st.composite
def documents(draw):
    words = st.text("ab#[]{}\\()|^é\u200b'\"", min_size=1, max_size=3)
    tokens = draw(st.lists(words, min_size=1, max_size=10))
    offsets = st.integers(0, len(tokens))
    cuts = sorted({0, len(tokens), *draw(st.lists(offsets))})
    spans = st.tuples(offsets, offsets).filter(lambda span: span[0] < span[1])
    labels = draw(st.dictionaries(spans, st.integers(0, 3), max_size=6))
    speakers = [draw(st.sampled_from(["", "Ann", "{B}"])) for _ in tokens]
    clusters = [[span for span in labels if labels[span] == label] for label in range(4)]
    name = draw(st.sampled_from(["d", "a/b#3", "x (y)"]))
    return Document(name, tokens, list(pairwise(cuts)), clusters, speakers)


@pytest.mark.filterwarnings("ignore:.*cross sentences")
@pytest.mark.parametrize("ending", ENDINGS)
@given(document=documents())
def test_writing_then_reading_gives_the_same_document(tmp_path_factory, ending, document):
    path = tmp_path_factory.getbasetemp() / f"round{ending}"
    crossing = any(a < c < b < d for spans in document.clusters for a, b in spans for c, d in spans)
    if crossing and ending.startswith(".conll"):
        with pytest.raises(InputError, match="crossing mentions"):
            write_documents([document], path)
    else:
        write_documents([document], path)
        assert read_documents(path) == [document]


@pytest.mark.filterwarnings("ignore::clustercoref.InputWarning")
@pytest.mark.parametrize("ending", ENDINGS)
@given(
    document=documents(), at=st.integers(0, 400), cut=st.integers(0, 5), noise=st.text(max_size=3)
)
def test_a_damaged_file_gives_documents_or_our_own_error(
    tmp_path_factory, ending, document, at, cut, noise
):
    path = tmp_path_factory.getbasetemp() / f"damaged{ending}"
    write_documents([document.with_clusters(spans[:1] for spans in document.clusters)], path)
    text = path.read_text()
    at %= len(text)
    with contextlib.suppress(InputError):
        found = read(path.parent, path.name, text[:at] + noise + text[at + cut :])
        assert found
        assert all(span.end <= len(d.tokens) for d in found for span in d.mentions)


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\t", "   "),
        lambda text: text.replace("\n", "  \n"),
        lambda text: "\n\n" + text.replace("\n\n", "\n\n\n") + "\n\n",
        str.rstrip,
    ],
)
def test_files_as_people_save_them(tmp_path, story, ending, saved):
    write_documents([story], tmp_path / f"clean{ending}")
    text = saved((tmp_path / f"clean{ending}").read_text())
    assert read(tmp_path, f"saved{ending}", text) == [story]


def test_conll_as_the_csv_module_writes_it_on_windows(tmp_path):
    path, document = tmp_path / "d.conll", parse_brackets('[Ann]1 said " [I]1 am 6" tall "\n"" Yes')
    write_documents([document], path)
    rows = [line.split("\t") if line else [] for line in path.read_text().splitlines()]
    with path.open("w", newline="\r\n") as file:
        csv.writer(file, delimiter="\t").writerows(rows)
    assert b"\r\r\n" in path.read_bytes() and read_documents(path) == [document]


def test_the_ontonotes_layout(tmp_path):
    [document] = read(tmp_path, "show.v4_gold_conll", ONTONOTES)
    assert document.id == "bc/show/00/show_0001#2"
    assert document.sentences == ((0, 5), (5, 6))
    assert document.clusters == (((0, 2), (3, 4)), ((3, 5),))
    assert (document.tags[3], document.parses[2], document.speakers[5]) == ("PRP$", "(VP*", "Guest")
    for ending in (".conll", ".jsonl"):
        write_documents([document], tmp_path / f"copy{ending}")
        assert read_documents(tmp_path / f"copy{ending}") == [document]


@pytest.mark.parametrize("empty", ["\t", ""])
def test_an_empty_last_column_may_be_trimmed(tmp_path, empty):
    rows = [
        "d\t0\t0\tAnn\t_\t_\t(1)",
        f"d\t0\t1\tran\t_\t_{empty}",
        "",
        f"d\t0\t0\tOh\t_\t_{empty}",
    ]
    [document] = read(tmp_path, "d.conll", conll(*rows))
    assert (document.tokens, document.clusters) == (("Ann", "ran", "Oh"), (((0, 1),),))


def test_a_repeated_span_stays_in_the_first_cluster(tmp_path):
    with pytest.warns(InputWarning, match="1 repeated span"):
        [document] = read(tmp_path, "d.conll", conll("a (2)", "b (1)|(2)", "c (1)"))
    assert document.clusters == (((0, 1), (1, 2)), ((2, 3),))


def test_json_lines_has_inclusive_ends(tmp_path):
    line = '{"doc_key": "d", "sentences": [["a", "b"], ["c"]], "clusters": [[[0, 1], [2, 2]]]}'
    assert read(tmp_path, "d.jsonl", line)[0].clusters == ((Span(0, 2), Span(2, 3)),)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("d.conll", conll("a (1", "b -"), r"d.conll:2: unclosed bracket"),
        ("d.conll", conll("a -", "b 1)"), r"d.conll:3: unopened bracket"),
        ("d.conll", conll("a (1)", "b one"), r"d.conll:3: 'one' in the last column"),
        ("d.conll", "#begin document (d)\na -\n", r"d.conll:1: .* no #end document"),
        ("d.conll", conll("a -") * 2, r"d.conll: the document name 'd' is used twice"),
        ("d.conll", conll("café -").encode("latin-1"), r"d.conll:2: not UTF-8"),
        ("d.brackets", "a\n[b c", r"d.brackets:2: unclosed bracket"),
        ("d.brackets", "[a] b", r"d.brackets:1: ']' needs its cluster's label"),
        ("d.jsonl", '\n{"doc_key": "d"', r"d.jsonl:2: not JSON"),
        ("d.jsonl", '{"doc_key": "d", "sentences": []}', r"d.jsonl:1: the key 'clusters'"),
        (
            "d.jsonl",
            '{"doc_key": "d", "sentences": [["a"]], "clusters": [[[0, 1]]]}',
            r"d.jsonl:1: the span \[0, 1\] is out of range",
        ),
        (
            "d.jsonl",
            r'{"doc_key": "d", "sentences": [["\ud83d"]], "clusters": []}',
            r"d.jsonl:1: .* half of a surrogate pair",
        ),
        ("d.docx", "a", r"d.docx: unknown format"),
    ],
)
def test_bad_input_names_its_place_and_cause(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, name, text)


def test_a_failed_write_leaves_the_old_file(tmp_path, story):
    write_documents([story], tmp_path / "d.conll")
    with pytest.raises(InputError):
        write_documents([story, replace(story, id="two\nlines")], tmp_path / "d.conll")
    assert read_documents(tmp_path / "d.conll") == [story]


def test_documents_are_immutable_and_checked(story):
    with pytest.raises(FrozenInstanceError):
        story.tokens = ()
    with pytest.raises(InputError, match="outside its 1 tokens"):
        Document("d", ["a"], clusters=[[(0, 2)]])


@pytest.mark.parametrize("source", ["winobias", "openboek", "litbank"])
def test_real_files_convert_without_loss(corpora, tmp_path, source):
    files = sorted((corpora / source).rglob("*conll"))
    documents = read_documents(next(file for file in files if file.is_file()))
    assert all(document.clusters for document in documents)
    for ending in (".conll", ".jsonl"):
        write_documents(documents, tmp_path / f"copy{ending}")
        assert read_documents(tmp_path / f"copy{ending}") == documents


@pytest.mark.parametrize("ending", [".conll", ".conllu", ".jsonl", ".brackets"])
def test_files_with_byte_order_marks_can_be_joined(tmp_path, ending):
    path, joined = tmp_path / f"a{ending}", ""
    documents = [parse_brackets(f"#document: {name}\n[{name}]1 left") for name in ("Ann", "Bob")]
    for document in documents:
        write_documents([document], path)
        joined += "\ufeff" + path.read_text()
    path.write_text(joined, encoding="utf-8")
    assert [(d.id, d.tokens, d.clusters) for d in read_documents(path)] == [
        (name, (name, "left"), (((0, 1),),)) for name in ("Ann", "Bob")
    ]


def test_predictions_that_are_passed_over_are_warned_of(tmp_path):
    line = '{"doc_key": "a", "sentences": [["b"]], "clusters": [], "predicted_clusters": []}'
    with pytest.warns(InputWarning, match="'predicted_clusters' is passed over"):
        read(tmp_path, "a.jsonl", line)


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le"])
@pytest.mark.parametrize(
    "command",
    [
        "convert a.brackets b.jsonl",
        "predict --model string-match a.txt",
        "train --config a.yaml --out run",
    ],
)
def test_wide_text_without_a_byte_order_mark_is_refused(refusal, tmp_path, encoding, command):
    [name] = (word for word in command.split() if word.startswith("a."))
    (tmp_path / name).write_text("Ann lost her keys .\n", encoding=encoding)
    assert f"{name}:1: not UTF-8 text: it has NUL bytes, as UTF-16" in refusal(*command.split())


def test_a_file_that_could_not_be_read_again_is_not_written(tmp_path):
    with pytest.raises(InputError, match="cannot hold a NUL character"):
        write_documents([Document("d", ["a\0"])], tmp_path / "d.conll")


def test_deeply_nested_conllu_is_refused(tmp_path):
    marks = ["(e1-x-1"] * 20_000 + ["e1)"] * 20_000
    rows = (f"{n}\ta" + "\t_" * 7 + f"\tEntity={mark}" for n, mark in enumerate(marks, 1))
    with pytest.raises(InputError, match="mentions nest over 200 deep"):
        read(tmp_path, "d.conllu", "\n".join(rows))


def test_a_named_format_reads_files_whose_extension_says_nothing(tmp_path):
    (tmp_path / "key").write_text("[Ann]1 lost [her]1 keys .")
    (tmp_path / "other.jsonl").write_text("not read")
    for path in (tmp_path / "key", tmp_path):
        [document] = load_corpus(path, format="brackets")
        assert document.clusters == (((0, 1), (2, 3)),)
    with pytest.raises(InputError, match="unknown format 'xml'"):
        read_documents(tmp_path / "key", format="xml")
