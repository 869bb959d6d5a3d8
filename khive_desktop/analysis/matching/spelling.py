"""How tidily a name is written."""

import re

_UNTIDY = re.compile(
    r"""\s\s|\s[,.;:]             # stray spaces
    |[{}\\\ufffd]|Ã.|â€|&\#?\w+;|</?\w+>  # what markup or a wrong encoding left
    |^["“'`].*["”']\W?$|[,;:|/]$|[a-z]{3}\.$  # the punctuation of a citation
    """,
    re.VERBOSE,
)
_UNTIDY_IN_A_PERSON = re.compile(
    r"""\b[A-Z]\s|[A-Z]{4,}|[*†]   # an initial without its full stop, a word in capitals, a footnote's mark
    |\b(?!Prof|Mrs|Rev)[^\W\d]{3,}\.  # a full stop after a whole name
    """,
    re.VERBOSE,
)
_LONGEST_ACRONYM, _LONGEST_TERM = 6, 3


def is_in_capitals(name: str) -> bool:
    """Mostly, since a formula or a subtitle may have been spared. An acronym is not."""
    capitals = sum(map(str.isupper, name))
    return capitals > _LONGEST_ACRONYM and capitals > 3 * sum(map(str.islower, name))


def blemishes(name: str, *, is_person: bool) -> int:
    # A term may well be in lower case; a person or a title not.
    lacks_capitals = name.islower() and (is_person or len(name.split()) > _LONGEST_TERM)
    found = len(_UNTIDY.findall(name)) + lacks_capitals + 2 * is_in_capitals(name)
    return found + len(_UNTIDY_IN_A_PERSON.findall(name)) * is_person
