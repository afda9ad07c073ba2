import textwrap

import pytest

from clustercoref.formats.text import tokenise

PROSE = (
    "When Mona Reyes and I reached York, Carl Olsen told Mona that I had written to Edith in "
    'March. "I doubt it," said Mona, and Carl and I walked on to St. Mary\'s, where Edith said to '
    "Owen: I think Hugo and Clara left for New York on Monday - 12 days before I did. "
) * 3


def sentences(text):
    document = tokenise(text).document
    return list(map(document.text, document.sentences))


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r\r\n", "\r"])
@pytest.mark.parametrize(
    "lines",
    [
        ["Mona met Carl", "Carl thanked her"],
        ["Mira: I am tired", "Owen: me too"],
        ["mira: I have been waiting outside the station since half past four", "owen: sorry"],
        ["Shopping", "- eggs", "- milk"],
        ["Nobody wraps a line as long as this " * 4, "So it was meant"],
        ["第一章", "他们来了"],
    ],
)
def test_a_line_break_that_was_meant_ends_a_sentence(lines, newline):
    assert sentences(newline.join(lines)) == [s for line in lines for s in sentences(line)]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r\r\n", "\r"])
def test_wrapped_prose_is_read_as_if_unwrapped(newline):
    for width in range(60, 81):
        assert sentences(newline.join(textwrap.wrap(PROSE, width))) == sentences(PROSE)


def test_wrapped_chinese_is_read_as_if_unwrapped():
    text = "他们昨天在学校门口等了很久才看见老师从图书馆里走出来。" * 5
    assert sentences("\n".join(textwrap.wrap(text, 30))) == sentences(text)


def test_a_line_in_lower_case_goes_on():
    assert sentences("Mona met\nthe mayor") == ["Mona met the mayor"]
