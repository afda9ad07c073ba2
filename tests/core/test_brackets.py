import pytest

from clustercoref import InputError, parse_brackets


def test_brackets_nest_cross_and_name_speakers():
    document = parse_brackets("{Ann} [[my]1 old [friend]2^2 Bob]3")
    assert document.clusters == (((0, 1),), ((0, 3),), ((2, 4),))
    assert document.speakers == ("Ann",) * 4


@pytest.mark.parametrize(
    "labels",
    [
        *("e-1 e-2", "1.1 1.2", "d1.1-1 d1.1-2", "e_1 e_2", "1a 1b", "Ann Bob", "₁ ₂"),
        *("Rene\u0301 Rene", "राम रमा", "甲 乙", "人物-1 人物-2"),
    ],
)
def test_a_label_is_read_whole(labels):
    ann, bob = labels.split()
    document = parse_brackets(f"[Ann]{ann} saw [Bob]{bob} and [she]{ann} left .")
    assert document == parse_brackets("[Ann]1 saw [Bob]2 and [she]1 left .")


@pytest.mark.parametrize(
    ("typed", "spaced"),
    [
        ("[张三]1说[他]1来了。", "[张三]1 说 [他]1 来了。"),
        ("[张三]e-1说[他]e-1来了。", "[张三]1 说 [他]1 来了。"),
        ("[太郎]Aは[彼]Aの本", "[太郎]1 は [彼]1 の本"),
        ("[철수]1는 [그]1의", "[철수]1 는 [그]1 의"),
        ("[Ann]1's dog bit [her]1.", "[Ann]1 's dog bit [her]1 ."),
        ("[Ann]e-1—so [she]e-1...said", "[Ann]1 —so [she]1 ...said"),
        ("[US]1-[China]2", "[US]1 - [China]2"),
        (r"[York]1\-based", "[York]1 -based"),
    ],
)
def test_text_can_follow_a_label_at_once(typed, spaced):
    assert parse_brackets(typed) == parse_brackets(spaced)


@pytest.mark.parametrize(
    "text",
    [
        *(
            f"[Ann]{label} left"
            for label in "Mary-Ann 1.a PER:1 1,2 1+2 e\u20131 O'Neil 1^0".split()
        ),
        "[York]1-based",
        "[Anna]1s Buch und [sie]1",
        "[张三]甲说[他]甲来了。",
    ],
)
def test_a_label_without_a_clear_end_is_refused(text):
    with pytest.raises(InputError, match="text:2: it is unclear where the label ends"):
        parse_brackets(f"First .\n{text}")


@pytest.mark.parametrize("line", ["#1 was [her]1 rank", "#MeToo spread", "# MeToo , said [Ann]1"])
def test_a_line_that_may_be_a_sentence_or_a_comment_must_say_which(line):
    with pytest.raises(InputError, match="text:1: this line may be a sentence or a comment"):
        parse_brackets(f"{line}\nYes")
    assert parse_brackets(f"#{line}\n# A note\nYes").tokens == ("Yes",)
    assert parse_brackets(f"\\{line}").tokens[0] == line.split()[0]
