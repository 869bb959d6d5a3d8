"""The name of a person or an organisation, and how to find its parts in a text."""

import re
from typing import NamedTuple

from khive_desktop.model.values import normalized

#: A person's property, for a family name that the name alone does not show, as in Elena Soto Vargas.
FAMILY_NAME = "family_name"
#: Holds together words that a bibliography has put in braces, while a name is taken apart.
BOUND_SPACE = "\ue000"
BOUND_COMMA = "\ue001"

# A longer text is not taken apart.
_LONGEST_NAME = 300

_PARTICLES = """
    van von vom zu zum zur der den dem de del della delle dei degli des di da das do dos du la le les las los lo ten ter
    te op het af av bin ibn ben al el d' 't
"""
# None of these is anybody's family name, so they also tell "Team, R Core" for what it is.
_GROUPS = """
    team group consortium collaboration collaborative collaborators committee commission organization organisation
    association society institute institut instituto university universität université universidad ministry ministerio
    ministère department agency foundation corporation laboratory initiative investigators contributors developers
    administration federation alliance network project programme program authority academy secretariat nations
    centers centres taskforce workgroup
"""
_BODIES = "inc ltd llc gmbh council bureau centre center office company union service services survey college of for"
_GROUP_WORDS = frozenset(_GROUPS.split())
_ORGANISATION_WORDS = _GROUP_WORDS | frozenset(_BODIES.split())
_PARTICLE_WORDS = frozenset(_PARTICLES.split())
_EAST_ASIAN_BODY = re.compile(
    "大学|大學|学院|学会|协会|委员会|委員会|研究[所院会]|中心|公司|[课题作究]组|.{3}[部局省]$"
)
_EAST_ASIAN = re.compile("[\u3005\u3040-\u309f\u3400-\u9fff\uac00-\ud7a3\uf900-\ufaff]+")
_COMMON_SURNAMES = frozenset(
    "王李张張刘劉陈陳杨楊黄黃赵趙吴吳周徐孙孫马馬朱胡郭何高林罗羅郑鄭梁谢謝宋唐许許韩韓冯馮邓鄧曹彭曾肖田董袁潘于"
    "蒋蔡余杜叶葉程苏魏吕丁任沈姚卢姜崔钟谭陆汪范金石廖贾夏韦方白邹孟熊秦邱江尹薛段雷侯史陶黎"
    "贺顾毛郝龚邵万钱严武戴莫孔汤김이박최정강조윤장임한오서신권황안송"
)
_SUFFIX = re.compile(r"(?:[JS]n?r|J[RN]|II|III|IV|[23][nr]d|[4-9]th)\.?")
_INITIALS = re.compile(r"(?:[^\W\d_]{1,2}\.[ -]{0,2}|[^\W\d_](?:[ -]|\Z)){1,6}")
_INITIAL = re.compile(r"[A-Z]\.")
_VOWEL = re.compile("[AEIOUY]")


class Name(NamedTuple):
    """An organisation has its whole name as `family`."""

    family: str
    given: str = ""
    particle: str = ""
    suffix: str = ""
    is_organisation: bool = False

    @property
    def shown(self) -> str:
        """As its bearer writes it."""
        if is_east_asian(self.family) and is_east_asian(self.given):
            return self.family + self.given
        return self.given_first

    @property
    def given_first(self) -> str:
        return " ".join(filter(None, (self.given, self.surname, self.suffix)))

    @property
    def surname(self) -> str:
        """The family name with its particle."""
        is_attached = not self.particle or (self.particle.endswith(("'", "’", "-")) and len(self.particle) > 1)
        return self.particle + self.family if is_attached else f"{self.particle} {self.family}"

    @property
    def family_first(self) -> str:
        return ", ".join(filter(None, (self.surname, self.given, self.suffix)))


def spelling(text: str) -> str:
    if text.isascii():
        return " ".join(text.split())
    return normalized(" ".join(text.replace(BOUND_SPACE, " ").replace(BOUND_COMMA, ",").split()))


def organisation(text: str) -> Name:
    """For a name that its source gives in one piece, which is also how East Asian people's names are entered."""
    name = spelling(text)
    is_person = is_east_asian(name.replace(" ", "")) and len(name) <= 4 and not _EAST_ASIAN_BODY.search(name)
    return Name(name, is_organisation=not is_person)


def person(family: str, given: str = "", suffix: str = "") -> Name:
    """Finds a particle at the start of the family name or the end of the given names, and a suffix after either."""
    if len(family) + len(given) > _LONGEST_NAME:
        return Name(spelling(family), spelling(given), suffix=spelling(suffix))
    family_words = family.split()
    given_words = given.split()
    for words in (given_words, family_words):
        if not suffix and len(words) > 1 and is_suffix(words[-1]):
            suffix = words.pop()
    # Publishers' own files have "J. Hijmans, Robert".
    while given_words and len(family_words) > 1 and _INITIAL.fullmatch(family_words[0]):
        given_words.append(family_words.pop(0))
    particles: list[str] = []
    while given_words and given_words[-1] in _PARTICLE_WORDS:
        particles.insert(0, given_words.pop())
    while len(family_words) > 1 and family_words[0] in _PARTICLE_WORDS:
        particles.append(family_words.pop(0))
    if not family_words:
        return Name(spelling(given or suffix))
    return Name(
        family=spelling(" ".join(family_words)),
        given=spelling(" ".join(given_words)),
        particle=" ".join(particles),
        suffix=spelling(suffix),
    )


def parse_name(text: str, *, initials_last: bool = False) -> Name:
    """One name in any usual order. With `initials_last`, "Li AN" is A. N. Li, as PubMed means it."""
    if len(text) > _LONGEST_NAME:
        return organisation(text)
    parts = comma_parts(text)
    if len(parts) == 2 and parts[0].lower() in _GROUP_WORDS and not are_initials(parts[1]):
        return organisation(f"{parts[1]} {parts[0]}")
    if is_organisation(text):
        return organisation(", ".join(parts))
    suffix = ""
    for at in range(1, len(parts)):
        # In "Petrov, IV", these are initials.
        if is_suffix(parts[at]) and (len(parts) > 2 or " " in parts[0]):
            suffix = parts.pop(at)
            break
    if len(parts) > 1:
        return person(parts[0], " ".join(parts[1:]), suffix)
    return _from_words("".join(parts).split(), suffix, initials_last)


def _from_words(words: list[str], suffix: str, initials_last: bool) -> Name:
    if not suffix and len(words) > 2 and is_suffix(words[-1]):
        suffix = words.pop()
    if len(words) < 2:
        return person("".join(words), suffix=suffix)
    if count := trailing_initials(words, are_expected=initials_last):
        return person(" ".join(words[:-count]), " ".join(map(_dotted, words[-count:])), suffix)
    if all(map(is_east_asian, words)):
        return _east_asian(words)
    start = next((at for at, word in enumerate(words) if word in _PARTICLE_WORDS), -1)
    return person(" ".join(words[start:]), " ".join(words[:start]), suffix)


def _east_asian(words: list[str]) -> Name:
    """Either order is met, so only a well-known family name tells."""
    if words[0] in _COMMON_SURNAMES:
        return Name(words[0], "".join(words[1:]))
    if words[-1] in _COMMON_SURNAMES:
        return Name(words[-1], "".join(words[:-1]))
    return Name(" ".join(words))


def _dotted(initials: str) -> str:
    return " ".join(f"{letter}." for letter in initials) if initials.isalpha() else initials


def trailing_initials(words: list[str], *, are_expected: bool) -> int:
    """How many of the last words are initials that follow a family name."""
    count = 0
    for word in reversed(words):
        is_run = word.isalpha() and word.isupper() and len(word) <= 4 and (are_expected or not _VOWEL.search(word))
        if not (are_initials(word) or (is_run and not count and len(words) > 1)):
            break
        count += 1
    has_given_name = not words or are_initials(words[0])
    return 0 if has_given_name or count == len(words) else count


def comma_parts(text: str) -> list[str]:
    return [part for each in text.replace("，", ",").split(",") if (part := each.strip())]


def are_initials(text: str) -> bool:
    return text[:1].isupper() and _INITIALS.fullmatch(text) is not None and not is_suffix(text)


def is_suffix(text: str) -> bool:
    return _SUFFIX.fullmatch(text) is not None


def is_east_asian(text: str) -> bool:
    return not text.isascii() and _EAST_ASIAN.fullmatch(text) is not None


def is_whole_east_asian_name(text: str) -> bool:
    return is_east_asian(text) and len(text) > 1 and text[0] in _COMMON_SURNAMES


def is_organisation(text: str) -> bool:
    """By its words. A word such as Council that is all of a family name, before a comma, does not count."""
    if is_east_asian(text):
        return _EAST_ASIAN_BODY.search(text) is not None
    words = text.lower().replace(".", " ").split()
    if len(words) < 2 or (words[0].endswith(",") and words[-1] not in ("inc", "ltd", "llc")):
        return False
    return any(word.strip(",()") in _ORGANISATION_WORDS for word in words)


def with_family(shown: str, family: str) -> Name | None:
    """Takes a name apart around its known family name, if it still holds that."""
    if is_east_asian(shown) and shown.startswith(family):
        return Name(family, shown.removeprefix(family))
    before, found, after = f" {shown} ".rpartition(f" {family} ")
    if not found or (after.strip() and not is_suffix(after.strip())):
        return None
    return person(family, before.strip(), after.strip())
