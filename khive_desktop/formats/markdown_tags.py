"""Tags as Obsidian allows them, and the way back to those that were meant."""

import re
import unicodedata
from collections.abc import Sequence

from khive_desktop.model.text import is_in_word
from khive_desktop.model.values import normalized

#: The property in which an export lists a record's own tags, if any had to be changed.
ORIGINAL_TAGS = "original_tags"

_SIGNS = {"+": "-plus-", "#": "-sharp-", "&": "-and-"}
# Obsidian ends a tag at anything from Unicode's two blocks of punctuation.
_PUNCTUATION = re.compile("[\u2000-\u206f\u2e00-\u2e7f]")


def _allowed(character: str) -> str:
    is_emoji = character >= "\u2300" and unicodedata.category(character) in ("So", "Sk", "Cn")
    if character in "_-/" or ((is_in_word(character) or is_emoji) and not _PUNCTUATION.match(character)):
        return character
    return _SIGNS.get(character, "-")


def valid_tag(tag: str) -> str:
    """Letters, digits, emoji, `_`, `-` and `/` between levels, and not digits alone."""
    tag = normalized(tag).lstrip("#")
    if (allowed := "".join(map(_allowed, tag))) != tag:
        allowed = "/".join(level.strip("-") for level in re.sub("-+", "-", allowed).split("/"))
    allowed = "/".join(filter(None, allowed.split("/")))
    return f"_{allowed}" if not allowed or allowed.isdecimal() else allowed


def restored_tags(tags: Sequence[str], originals: Sequence[str]) -> list[str]:
    """A tag that was taken off since the export stays off, and one that was added stays as it is."""
    meant: dict[str, list[str]] = {}
    for original in originals:
        meant.setdefault(valid_tag(original), []).append(original)
    return [each for tag in tags for each in meant.get(tag, [tag])]
