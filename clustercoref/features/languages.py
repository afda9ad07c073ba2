"""The word lists behind the surface features, for each language that has them."""

from collections.abc import Mapping
from typing import NamedTuple

from clustercoref.document import Document
from clustercoref.errors import InputError
from clustercoref.features import words
from clustercoref.features.words import FEMALE, MALE, NEUTER, PLURAL, SINGULAR, UNKNOWN, Pronoun

Words = frozenset[str]


class Lexicon(NamedTuple):
    """All words are in lower case. A language without one has no pronouns, only nouns and names."""

    pronouns: Mapping[str, Pronoun] = {}
    titles: Words = frozenset()
    male: Words = frozenset()
    female: Words = frozenset()
    plurals: Words = frozenset()  # nouns that are plural whatever their ending
    plural_endings: tuple[str, ...] = ()
    conjunction: str = ""
    definite: Words = frozenset()
    indefinite: Words = frozenset()
    possessive_endings: Words = frozenset()
    after_head: Words = frozenset(",;:(—")  # these end the part of a phrase that holds its head
    before_head: Words | None = None  # if given, the head is the first word that is none of these
    speech_verbs: Words = frozenset()


def _set(text: str) -> Words:
    """With both kinds of apostrophe."""
    return frozenset(f"{text} {text.replace(chr(39), '’')}".split())


def _pronouns(*rows: tuple[str, int, int, int, int]) -> dict[str, Pronoun]:
    """The families are those of English: I, we, you, he, she, it and they."""
    return {word: Pronoun(*grammar) for text, *grammar in rows for word in _set(text)}


ENGLISH = Lexicon(  # and Chinese, whose words cannot be taken for English ones
    pronouns=words.PRONOUNS,
    titles=words.TITLES,
    male=words.MALE_WORDS,
    female=words.FEMALE_WORDS,
    plurals=words.IRREGULAR_PLURALS,
    plural_endings=("s",),
    conjunction="and",
    definite=words.DEFINITE,
    indefinite=words.INDEFINITE,
    possessive_endings=words.POSSESSIVE_ENDINGS,
    after_head=words.AFTER_HEAD,
    speech_verbs=words.SPEECH_VERBS,
)

_HEREN = _set("heer meneer mijnheer mr. monsieur monseigneur sir oom graaf vorst koning prins")
_DAMES = _set("mevrouw juffrouw mejuffrouw freule madame miss mrs. tante gravin vorstin koningin")
DUTCH = Lexicon(
    pronouns=_pronouns(
        ("ik 'k mij me mijn m'n mijne mijner mezelf mijzelf", 1, 1, UNKNOWN, SINGULAR),
        ("wij we ons onze onzen onzer onszelf", 2, 1, UNKNOWN, PLURAL),
        ("jij je jou jouw jezelf u uw uwe uzelf gij ge jullie", 3, 2, UNKNOWN, UNKNOWN),
        ("hij ie -ie hem 'm zijn z'n zijne zijnen zijner diens", 4, 3, MALE, SINGULAR),
        ("haar hare haren harer d'r", 5, 3, FEMALE, SINGULAR),
        ("zij ze", 5, 3, UNKNOWN, UNKNOWN),  # "she" and "they"
        ("het 't dit dat", 6, 3, NEUTER, SINGULAR),
        ("die dien deze wie wiens welke zich zichzelf er daar waar men", 6, 3, UNKNOWN, UNKNOWN),
        ("hen hun hunne hunner elkaar elkander mekaar", 7, 3, UNKNOWN, PLURAL),
    ),
    titles=_HEREN | _DAMES | _set("dr. dokter kapitein kolonel majoor professor"),
    male=_HEREN | _set("man jongen vader pa papa zoon broer broeder neef vriend kerel"),
    female=_DAMES | _set("vrouw meisje dame moeder moe mama dochter zus zuster nicht vriendin"),
    plurals=_set("beiden allen lui lieden"),
    plural_endings=("en", "ers", "els", "jes", "'s"),
    conjunction="en",
    definite=_set("de den der des het 't deze dezen die dien dit dat"),
    indefinite=_set("een eene eenen 'n zoo'n zo'n geen elk elke ieder iedere"),
    after_head=_set(
        ", ; : ( -- — van in op aan bij met zonder voor uit naar over onder achter naast tussen "
        "tusschen te tot der des die dat waar waarin waarop wiens welke als"
    ),
    speech_verbs=_set(
        "zei zeide zegt vroeg vraagt antwoordde riep sprak hernam vervolgde fluisterde mompelde "
        "herhaalde dacht merkte"
    ),
)

_MESSIEURS = _set("m. monsieur monseigneur sire don abbé comte duc marquis baron chevalier roi")
_MESDAMES = _set("mme mlle madame mademoiselle comtesse duchesse marquise baronne reine tante")
_DEFINIS = _set("le la les l' ce cet cette ces du des au aux")
_INDEFINIS = _set("un une quelque quelques aucun aucune chaque plusieurs")
FRENCH = Lexicon(
    pronouns=_pronouns(
        ("je j' me m' moi mon ma mes", 1, 1, UNKNOWN, SINGULAR),
        ("nous notre nos", 2, 1, UNKNOWN, PLURAL),
        ("tu te t' toi ton ta tes vous votre vos", 3, 2, UNKNOWN, UNKNOWN),
        ("il le lequel celui", 4, 3, MALE, SINGULAR),
        ("elle la laquelle celle", 5, 3, FEMALE, SINGULAR),
        ("lui l' son sa ses", 6, 3, UNKNOWN, SINGULAR),  # a possessive agrees with what is owned
        ("qui que qu' dont où y en on se s' soi ce c'", 6, 3, UNKNOWN, UNKNOWN),
        ("ils elles eux les leur leurs lesquels ceux celles tous", 7, 3, UNKNOWN, PLURAL),
    ),
    titles=_MESSIEURS | _MESDAMES | _set("docteur capitaine colonel saint sainte"),
    male=_MESSIEURS | _set("homme garçon père papa fils frère mari oncle ami amant époux neveu"),
    female=_MESDAMES
    | _set("femme fille fillette dame mère maman sœur soeur amie amante maîtresse épouse nièce"),
    plurals=_set("gens"),
    plural_endings=("ts", "es", "ns", "rs", "ds", "és", "ux", "mis", "ls", "cs"),
    conjunction="et",
    definite=_DEFINIS,
    indefinite=_INDEFINIS,
    before_head=_DEFINIS
    | _INDEFINIS
    | _set(
        "de d' mon ma mes ton ta tes son sa ses notre nos votre vos leur leurs tout toute tous "
        "toutes deux trois quatre autre autres même jeune jeunes vieux vieil vieille petit petite "
        "petits petites grand grande grands grandes beau bel belle bon bonne pauvre cher chère "
        "brave gros grosse joli jolie nouveau nouvelle premier première malheureux malheureuse "
        "cinq six sept huit dix plus et ou"
    ),
    speech_verbs=_set(
        "dit dis disait demanda demandai répondit répondis reprit repris écria cria ajouta "
        "continua murmura répéta répliqua répartit pensa"
    ),
)

_LEXICONS = {None: ENGLISH, "nl": DUTCH, "fr": FRENCH}
_NO_WORDS = Lexicon()


def lexicon_of(document: Document) -> Lexicon:
    return _LEXICONS.get(document._foreign, _NO_WORDS)


def check_english(document: Document, what: str) -> None:
    if lexicon_of(document) is not ENGLISH:
        raise InputError(
            f"{what} knows only English, and the language of {document.id!r} is {document.language}"
        )
