import hashlib
import threading
import time
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest

from clustercoref import InputError, load_corpus, write_documents
from clustercoref.corpora import SPLITS, litbank, sources


class Server(SimpleHTTPRequestHandler):
    """Answers a request for a document in a faulty way, as long as it has faults left."""

    def __init__(self, *arguments, faults, **named):
        self.faults = faults
        super().__init__(*arguments, **named)

    def log_message(self, *arguments):
        pass

    def do_GET(self):
        fault = self.faults.pop() if self.faults and self.path.endswith(".conll") else None
        if not fault:
            super().do_GET()
        elif isinstance(fault, int):
            self.send_error(fault)
        elif fault != "silence":
            whole = Path(self.translate_path(self.path)).read_bytes()
            self.send_response(200)
            if fault == "cut":
                self.send_header("Content-Length", len(whole))
            self.end_headers()
            self.wfile.write(b"<html>Log in</html>" if fault == "other bytes" else whole[:100])


@pytest.fixture
def faults():
    return []


@pytest.fixture
def published(tmp_path, monkeypatch, story, faults):
    """A one-document LitBank on a loopback server. Yields the served document's file."""
    checksums = {}

    def publish(source, name, write):
        path = tmp_path / "served" / source.repository / source.commit / name
        path.parent.mkdir(parents=True)
        write(path)
        checksums[f"{source.folder}/{name}"] = hashlib.sha256(path.read_bytes()).hexdigest()
        return path

    ids = "data/litbank_tenfold_splits/3/dev.ids"
    publish(litbank._SPLITS, ids, lambda path: path.write_text("story.tsv\n"))
    text = publish(litbank._TEXTS, "coref/conll/story.conll", partial(write_documents, [story]))
    handler = partial(Server, faults=faults, directory=tmp_path / "served")
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setattr(sources, "HOST", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(sources, "_checksums", lambda: checksums)
        monkeypatch.setenv("CLUSTERCOREF_DATA", str(tmp_path / "data"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(time, "sleep", lambda seconds: None)
        yield text
        server.shutdown()


def test_a_missing_corpus_is_downloaded_once(published, story):
    assert load_corpus("litbank", "dev", 3) == [story]
    published.unlink()
    assert load_corpus("litbank", "dev", 3) == [story]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("cut", "the reply was cut short. Set CLUSTERCOREF_DATA"),
        ("cut, of no stated length", "checksum is wrong"),
        ("other bytes", "checksum is wrong"),
        ("silence", "the server did not answer"),
        (404, "the server answered 404 Not Found"),
        (503, "the server answered 503 Service Unavailable"),
    ],
)
def test_a_failed_download_leaves_nothing_and_works_next_time(
    published, faults, tmp_path, story, fault, cause
):
    faults += [fault] * 5
    with pytest.raises(InputError, match=f"story.conll.*{cause}"):
        load_corpus("litbank", "dev", 3)
    assert [file.name for file in (tmp_path / "data").rglob("*") if file.is_file()] == ["dev.ids"]
    assert load_corpus("litbank", "dev", 3) == [story]


def test_a_download_outlasts_passing_faults(published, faults, story):
    faults += [429, "cut", "cut, of no stated length", "silence"]
    assert load_corpus("litbank", "dev", 3) == [story] and not faults


def test_many_files_are_downloaded_under_one_bar(published, monkeypatch, capfd):
    names, checksums, bars = [f"{n}.txt" for n in range(3)], sources._checksums(), []
    for name in names:
        (published.parents[2] / name).write_text("")
        checksums[f"litbank/{name}"] = hashlib.sha256(b"").hexdigest()
    monkeypatch.setattr(sources, "progress", lambda items, *_, **__: bars.append(items) or items)
    litbank._TEXTS.fetch(names[0])
    assert [file.name for file in litbank._TEXTS.fetch_all(names)] == names
    assert bars == [names[:1], names[1:]] and len(capfd.readouterr().err.splitlines()) == 2


def test_a_file_that_the_user_changed_is_left_alone(published, tmp_path):
    load_corpus("litbank", "dev", 3)
    [file] = (tmp_path / "data").rglob("*.conll")
    file.write_text("my corrections")
    with pytest.raises(InputError, match="checksum differs"):
        load_corpus("litbank", "dev", 3)
    assert file.read_text() == "my corrections"


def test_litbank_has_its_published_size(corpora):
    splits = [load_corpus("litbank", split, 9) for split in SPLITS]
    assert list(map(len, splits)) == [80, 10, 10]
    documents = [document for split in splits for document in split]
    assert sum(len(document.tokens) for document in documents) == 210_532
    assert sum(len(document.mentions) for document in documents) == 29_103
    assert sum(len(document.clusters) for document in documents) == 7_927


@pytest.mark.parametrize(("name", "sizes"), [("openboek", [5, 2, 2]), ("fr-litbank", [15, 3, 3])])
def test_the_long_corpora_have_each_text_in_one_split(corpora, name, sizes):
    splits = [load_corpus(name, split) for split in SPLITS]
    assert list(map(len, splits)) == sizes
    assert len({document.id for split in splits for document in split}) == sum(sizes)


def test_manon_lescaut_is_test_data_and_whole(corpora):
    [novel] = (d for d in load_corpus("fr-litbank", "test") if d.id == "Manon_Lescaut")
    assert (len(novel.mentions), len(novel.clusters)) == (11_851, 217)


def test_the_samples_splits_share_no_text():
    texts = [document.fingerprint for split in SPLITS for document in load_corpus("sample", split)]
    assert len(set(texts)) == len(texts) == 42


def test_an_unknown_fold_is_refused():
    with pytest.raises(InputError, match="folds are 0 to 9"):
        load_corpus("litbank", "dev", 10)


def test_ontogum_has_its_splits_and_all_its_layers(corpora):
    splits = [load_corpus("ontogum", split) for split in SPLITS]
    assert list(map(len, splits)) == [177, 30, 30]
    for document in (document for split in splits for document in split):
        assert document.genre == document.id.split("_")[1]
        assert all(document.dependencies) and all(document.tags)
        for start, end in document.sentences:
            tree = "".join(document.parses[start:end])
            assert tree.lstrip("*").startswith("(ROOT") and tree.count("(") == tree.count(")")
    assert all(d.speakers for d in splits[1] if d.genre == "conversation")
