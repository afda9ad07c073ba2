"""From the grammar to one labelled text. The top of texts.txt explains the markup."""

import random
import re
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import pairwise
from pathlib import Path

from clustercoref.document import Document, Span
from clustercoref.files import read_text
from clustercoref.formats.text import tokenise

_CHOICE = re.compile(r"\(([^()]*)\)")
_PIECE = re.compile(r"<[^>]+>|\[\S+ |\]|[@$~][A-Za-z][12]?(?:\.[opirv]\b|:['a-z]+)?|[^<\[\]@$~]+")
_OPENING = re.compile(r"(?:^|\n|«|(?<!\b[DM]r)(?<!Ms)(?<!Mrs)\.»? |[?!:] |[?!]» (?=«)|\n- )([a-z])")
_CASES = ("", ".o", ".p", ".i", ".r")
_VERBS = {"is": "are", "was": "were", "has": "have", "does": "do", "'s": "'re"}
_VERBS_OF_I = _VERBS | {"is": "am", "was": "was", "'s": "'m"}
# Each letter's word list, and its third-person pronoun where that is fixed.
_LOCAL = {
    "G": ("group", "they"),
    "L": ("place", "it"),
    "P": ("pet", "it"),
    "T": ("thing", "it"),
    "U": ("things", "they"),
    "V": ("vehicle", "it"),
    "W": ("group", "they"),
    "O": ("role", ""),
    "K": ("kin", ""),
    "M": ("relates", "it"),
}


@cache
def grammar() -> dict[str, list[str]]:
    rules: dict[str, list[str]] = {}
    for path in sorted(Path(__file__).parent.glob("*.txt")):
        for line in read_text(path).splitlines():
            if line.startswith("="):
                options = rules[line[1:].strip()] = []
            elif line.startswith("+"):
                options += (word.replace("_", " ") for word in line[1:].split())
            elif line and not line.startswith("#"):
                options += line.replace("\\n", "\n").split(" | ")
    return rules


@dataclass(eq=False)
class Entity:
    word: str = ""  # a bare noun, or what a person is called to their face
    pronoun: str = ""
    first: str = ""
    later: str = ""
    plural: bool = False
    in_litbank: bool = True
    # Characters: the start, and the end without and with a possessive's "'s".
    mentions: list[tuple[int, int, int]] = field(default_factory=list)


Reference = tuple[Entity, str]  # with the grammatical person, or "" for a noun phrase


class SyntheticText:
    def __init__(self, rng: random.Random, kind: str) -> None:
        self.rng, self.text = rng, ""
        self.entities: list[Entity] = []
        self.turns: list[tuple[int, Entity]] = []
        self.used: set[str] = set()
        self.cast: dict[str, Reference] = {}
        one, other = rng.sample(["she", "he"], 2)
        role = rng.choice(["she", "he"])
        self.pronouns = dict.fromkeys("AC", one) | dict.fromkeys("BDE", other)
        self.pronouns |= {"R": role, "S": role, "N": "they", "Q": "they"}
        self.expand(f"<{kind}>", {})

    def draw(self, rule: str) -> str:
        """Without replacement, unless the rule is nearly used up."""
        for _ in range(20):
            if (option := self.rng.choice(grammar()[rule])) not in self.used:
                break
        self.used.add(option)
        return option

    def create(self, letter: str) -> Entity:
        nouns, pronoun = _LOCAL.get(letter, ("kin" if letter == "E" else "role", ""))
        pronoun = pronoun or self.pronouns.get(letter) or self.rng.choice(["she", "he"])
        if letter in "ABCDN":
            given, family = self.draw(f"name-{pronoun}"), self.draw("surname")
            full, titled = f"{given} {family}", f"{self.draw(f'title-{pronoun}')} {family}"
            styles = [(given, given)] * 9 + [(full, given)] * 3
            styles += [(full, family), (full, titled), (titled, titled)] * (letter != "N")
            first, later = self.rng.choice(styles)
            entity = Entity(given if later == family else later, pronoun, first, later)
        else:
            noun = self.draw(f"kin-{pronoun}" if nouns == "kin" else nouns)
            entity = Entity(noun, pronoun, f"the {noun}", f"the {noun}", letter in "GUW")
            entity.in_litbank = letter not in "PTU"
        self.entities.append(entity)
        return entity

    def find(self, name: str, scope: dict[str, Reference]) -> Reference:
        if name == "+":
            self.entities.append(Entity())
            return self.entities[-1], ""
        letter = name[0].upper()
        home = self.cast if letter in self.pronouns else scope
        if letter not in home:
            home[letter] = self.create(letter), ""
        entity, person = home[letter]
        return entity, name[1:] or person or ("3" if name.islower() else "")

    def expand(self, template: str, scope: dict[str, Reference]) -> None:
        while _CHOICE.search(template):
            template = _CHOICE.sub(lambda found: self.rng.choice(found[1].split("|")), template)
        opened = []
        for piece in _PIECE.findall(template):
            if piece[0] == "<":
                rule, *names = piece[1:-1].split()
                given = [self.find(name, scope) for name in names]
                self.expand(self.draw(rule), dict(zip("XYZ", given, strict=False)))
            elif piece[0] == "[":
                opened.append((self.find(piece[1:-1], scope)[0], len(self.text)))
            elif piece[0] == "]":
                entity, start = opened.pop()
                entity.mentions.append((start, len(self.text), len(self.text)))
            elif piece[0] == "~":
                self.turns.append((len(self.text), self.find(piece[1], scope)[0]))
            elif piece[0] == "$":
                word = self.find(piece[1], scope)[0].word
                if self.text[-3:] in ("a ", " a ", "\na ", "«a ") and word[0] in "aeiou":
                    self.text = self.text[:-1] + "n "
                self.text += word
            elif piece[0] == "@":
                name, form = re.findall(r"@(\w+)(.*)", piece)[0]
                self.refer(*self.find(name, scope), form)
            else:
                self.text += piece

    def refer(self, entity: Entity, person: str, form: str) -> None:
        pronoun = {"1": "we" if entity.plural else "I", "2": "you", "3": entity.pronoun}.get(person)
        if form.startswith(":"):
            verb = form[1:]
            if entity.plural or pronoun in ("I", "you", "they"):
                verb = (_VERBS_OF_I if pronoun == "I" else _VERBS).get(verb, verb[:-1])
            self.text += verb
            return
        start, clitic = len(self.text), ""
        if form == ".v":
            self.text += entity.word
        elif pronoun:
            self.text += grammar()[f"forms-{pronoun}"][_CASES.index(form)]
        else:
            self.text += entity.later if entity.mentions else entity.first
            if form in (".p", ".i"):
                clitic = "'" if entity.plural and self.text.endswith("s") else "'s"
        entity.mentions.append((start, len(self.text), len(self.text) + len(clitic)))
        self.text += clitic

    def repeats_a_phrase(self) -> bool:
        """Would two phrases look coreferent, though they are not labelled so?"""
        we = re.compile(r"(we|us|our|ours|ourselves)\b")
        if sum(any(we.match(self.text, m[0]) for m in e.mentions) for e in self.entities) > 1:
            return True
        owners = {start: entity for entity in self.entities for start, _, _ in entity.mentions}
        seen: dict[str, object] = {}
        for found in re.finditer(r"\b(?:the|an?|my|your|his|her|our|their) (\w{3,})", self.text):
            owner = owners.get(found.start(), found)
            if seen.setdefault(found[1], owner) is not owner:
                return True
        return False

    def documents(self, name: str) -> dict[str, Document]:
        text = _OPENING.sub(lambda found: found[0][:-1] + found[1].upper(), self.text)
        marks = self.rng.choice(['"""\'', '"""\'', "““”’"])
        text = text.translate(str.maketrans("«„»'", marks))
        source = tokenise(text, name)
        document, offsets = source.with_paired_quotes(), source.offsets
        starts = {sentence.start for sentence in document.sentences} | {len(offsets)}
        starts |= {i for i, (a, b) in enumerate(pairwise(offsets), 1) if "\n" in text[a[1] : b[0]]}
        speakers = None
        if self.turns:
            parties = list(dict.fromkeys(entity for _, entity in self.turns))
            labels = self.rng.choice(grammar()["labels"]).split(",")
            called = {p: labels[i].replace("name", p.word) for i, p in enumerate(parties)}
            speakers = tuple(
                next(called[p] for at, p in reversed(self.turns) if at <= start)
                for start, _ in offsets
            )
        sentences = tuple(Span(*ends) for ends in pairwise(sorted(starts)))
        document = replace(document, sentences=sentences, speakers=speakers)
        linked = (e.mentions for e in self.entities if len(e.mentions) > 1)
        typed = (e.mentions for e in self.entities if e.in_litbank)
        return {
            "ontonotes": document.with_clusters(
                [source.tokens_in(start, end) for start, _, end in spans] for spans in linked
            ),
            "litbank": document.with_clusters(
                [source.tokens_in(start, end) for start, end, _ in spans] for spans in typed
            ),
        }
