"""Small English and Chinese word lists."""

from typing import NamedTuple

UNKNOWN = 0
MALE, FEMALE, NEUTER = 1, 2, 3
SINGULAR, PLURAL = 1, 2


class Pronoun(NamedTuple):
    family: int  # "he", "him" and "his" share one; 0 is no pronoun
    person: int
    gender: int
    number: int


def fold(text: str) -> str:
    """In lower case, as these lists are, but for the abbreviations that would become pronouns."""
    return text if text in ("US", "IT") else text.lower()


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_FAMILIES = (
    ("i me my mine myself 我 俺", 1, UNKNOWN, SINGULAR),
    ("we us our ours ourselves 我们 咱们 咱 我們 咱們", 1, UNKNOWN, PLURAL),
    (
        "you your yours yourself yourselves thou thee thy thine thyself ye 你 您 妳 你们 你們",
        2,
        UNKNOWN,
        UNKNOWN,
    ),
    ("he him his himself 他", 3, MALE, SINGULAR),
    ("she her hers herself 她", 3, FEMALE, SINGULAR),
    ("it its itself 它 牠", 3, NEUTER, SINGULAR),
    ("they them their theirs themselves 'em 他们 她们 它们 他們 她們 它們", 3, UNKNOWN, PLURAL),
)
PRONOUN_FAMILIES = len(_FAMILIES) + 1
PRONOUNS = {
    word: Pronoun(family, *grammar)
    for family, (words, *grammar) in enumerate(_FAMILIES, start=1)
    for word in _set(words)
}
SUBJECT_PRONOUNS = _set("i we he she they thou")
POSSESSIVES = _set("my our your thy his its their")
REFLEXIVES = _set("自己").union(word for word in PRONOUNS if word.endswith(("self", "selves")))

_MALE_TITLES = _set("mr mr. mister sir lord master monsieur m. herr don uncle king prince duke")
_FEMALE_TITLES = _set("mrs mrs. ms ms. miss lady madam madame mme. frau aunt queen princess")
TITLES = _MALE_TITLES | _FEMALE_TITLES | _set("dr dr. doctor captain colonel major professor st.")
MALE_WORDS = _MALE_TITLES | _set(
    "man men boy boys gentleman gentlemen father papa dad son sons brother brothers husband "
    "nephew grandfather grandson lad fellow widower bachelor "
    "先生 男人 男孩 父亲 爸爸 儿子 丈夫 哥哥 弟弟"
)
FEMALE_WORDS = _FEMALE_TITLES | _set(
    "woman women girl girls ladies mother mamma mama mum mom daughter daughters sister sisters "
    "wife wives niece grandmother granddaughter lass maid mistress widow duchess "
    "女士 小姐 夫人 太太 女人 女孩 母亲 妈妈 女儿 妻子 姐姐 妹妹"
)
IRREGULAR_PLURALS = _set("men women children people folk gentlemen police both all")
# In Chinese: "and", and what follows a phrase's head to mark a plural, a list or a possessor.
CHINESE_AND = _set("和 与 與 及 以及 、")
CHINESE_ENDINGS = _set("们 們 等 等等 的")

DEFINITE = _set("the this that these those")
INDEFINITE = _set("a an another some any no every each")
POSSESSIVE_ENDINGS = _set("'s ’s ' ’")
# Where a noun phrase's head has been passed, and what follows only describes it.
AFTER_HEAD = _set(
    ", ; : ( -- — of in on at to from with without for by about near under over behind beside "
    "between among upon into like than who whom whose which that where when called named"
)
PREPOSITIONS = _set(
    "of in on at to from with without for by about near under over behind beside between among "
    "upon into through toward towards against across around"
)
CONJUNCTIONS = _set("and but that when while because if as though although until since which")
_BEGINS_NO_NOUN = _set(
    "and or but nor so as if because while until since though although not again too then there "
    "here now yet once today yesterday tomorrow away up down out off through how what why whether "
    "before after across around toward towards against is was are were has had would could will "
    "something anything nothing everything"
).union(AFTER_HEAD, DEFINITE, INDEFINITE, PRONOUNS)
SPEECH_VERBS = _set(
    "said says say asked asks answered replied cried exclaimed continued added returned "
    "observed remarked whispered murmured muttered shouted called inquired enquired demanded "
    "repeated told began went interrupted declared rejoined thought explained responded resumed"
)


def may_begin_noun(token: str) -> bool:
    """Before any other token, "her" is an object: "gave her the keys", "saw her again"."""
    return token[:1].isalnum() and fold(token) not in _BEGINS_NO_NOUN
