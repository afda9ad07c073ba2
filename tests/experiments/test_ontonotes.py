"""OntoNotes is licensed, so these are small texts of our own in its layout."""

import json
import re
from pathlib import Path

import pytest

from clustercoref import Document, InputWarning, load, read_documents
from clustercoref.agents.encoders.spacing import detokenise
from clustercoref.experiments import load_config
from clustercoref.features.mentions import KINDS, MentionTraits
from clustercoref.formats.text import tokenise

# Word, tag, parse bit, speaker, coreference.
TEXTS = {
    "english": """Mia NNP (TOP(S(NP*) host (0)
        sold VBD (VP* host -
        her PRP$ (NP* host (1|(0)
        farm NN *)) host 1)
        /. . *)) host -

        I PRP (TOP(S(NP*) Mia (0)
        miss VBP (VP* Mia -
        it PRP (NP*)) Mia (1)
        /. . *)) Mia -""",
    "chinese": """李明 NR (TOP(IP(NP*) host (0)
        参观 VV (VP* host -
        北京 NR (NP(NP*) host (1
        工厂 NN (NP*))) host 1)
        。 PU *)) host -

        他 PN (TOP(IP(NP*) host (0)
        喜欢 VV (VP* host -
        它 PN (NP*)) host (1)
        。 PU *)) host -""",
}


def write_folder(language, split):
    name = f"bc/show/00/{split}_0001"
    lines = []
    for part in (0, 1):
        lines.append(f"#begin document ({name}); part 00{part}")
        for sentence in TEXTS[language].split("\n\n"):
            for i, (word, tag, parse, speaker, label) in enumerate(
                map(str.split, sentence.splitlines())
            ):
                word = f"{word}{part}" if word in ("farm", "工厂") and split == "dev" else word
                cells = [name, part, i, word, tag, parse, "-", "-", "-", speaker, "*", "*", label]
                lines.append("   ".join(map(str, cells)))
            lines.append("")
        lines.append("#end document")
    path = Path(split, "data", language, "annotations", name)
    path.parent.mkdir(parents=True)
    for ending in ("v4_gold_conll", "v4_auto_conll", "v4_gold_skel"):
        text = "\n".join(lines)
        text = re.sub(r"[(\d|)]+$", "-", text, flags=re.M) if "auto" in ending else text
        path.with_suffix(f".{ending}").write_text(text, encoding="utf-8")
    return Path(split, "data", language)


def read(language):
    with pytest.warns(InputWarning, match=r"1 \*_auto_conll file\(s\) are passed over"):
        return read_documents(write_folder(language, "train"))


def test_a_folder_gives_parts_genres_speakers_and_parses(cli):
    first, second = read("english")
    assert (first.id, second.id) == ("bc/show/00/train_0001", "bc/show/00/train_0001#1")
    assert (first.genre, first.speakers[5], first.parses[0]) == ("bc", "Mia", "(TOP(S(NP*)")
    assert [len(cluster) for cluster in first.clusters] == [3, 2]
    assert "genre" not in cli("convert", "train", "copy.conll").err
    assert read_documents("copy.conll") == [first, second]
    assert detokenise(first.tokens)[0] == "Mia sold her farm. I miss it."


@pytest.mark.parametrize("language", TEXTS)
def test_the_preset_trains_and_is_evaluated(cli, refusal, language):
    preset = f"ontonotes-{language}"
    assert "--data.train" in refusal("train", "--config", preset)
    data = [f"--data.{split}={write_folder(language, split)}" for split in ("train", "dev")]
    small = "--policy.pairs.encoder HashedEncoder --detector.size 16 --detector.per_token 0.6"
    short = "--pretrain_epochs 12 --pretrain_learning_rate 0.01 --epochs 1 --average 0"
    cli("train", "--config", preset, "--out", "run", *data, *small.split(), *short.split())
    scores = json.loads(cli("evaluate", "--model", "run", "--json").out)
    assert scores["singletons"] == "drop" and scores["conll"] > 0.5
    hobbs = cli("evaluate", "--model", "hobbs", "--data", "dev", "--breakdown", "--json")
    assert json.loads(hobbs.out)["breakdown"]["third_person"]["accuracy"] > 0


def test_chinese_has_its_own_encoder():
    pairs = load_config("ontonotes-chinese").policy["init_args"]["pairs"]["init_args"]
    assert "chinese" in pairs["encoder"]["init_args"]["name"] and pairs["genres"]


def test_chinese_heads_come_last_and_its_pronouns_and_names_are_known(cli):
    document = read("chinese")[0]
    traits = MentionTraits(document, document.mentions)
    assert [document.tokens[head] for head in traits.head] == ["李明", "工厂", "他", "它"]
    assert [KINDS[kind] for kind in traits.kind] == ["name", "nominal", "pronoun", "pronoun"]
    plain = Document("plain", ["北京", "的", "学生", "们"], clusters=[[(0, 4)]])
    assert MentionTraits(plain, plain.mentions).head.tolist() == [2]


def test_chinese_offsets_assume_no_spaces():
    tokens = ["他", "在", "New", "York", "住", "了", "3", "年", "。", "他"]
    text, offsets = detokenise(tokens)
    assert (text, [text[a:b] for a, b in offsets]) == ("他在New York住了3年。他", tokens)
    result = load("string-match").predict(Document("d", tokens), mentions=[(0, 1), (9, 10)])
    assert (result.text, result.clusters) == (text, (((0, 1), (15, 16)),))


def test_raw_chinese_is_read_by_word():
    document = tokenise("他们说“好。”她也笑。").document
    assert list(map(document.text, document.sentences)) == ["他们 说 “ 好 。 ”", "她 也 笑 。"]
