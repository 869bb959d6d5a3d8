"""Knows the copies that programs which sync a folder leave when a file was changed in two places."""

import posixpath
import re
from collections.abc import Callable, Collection, Container, Iterable

from rapidfuzz.fuzz import ratio

from khive_desktop.formats.markdown import Page, split_page, without_suffix
from khive_desktop.formats.markdown_links import Link
from khive_desktop.model.pages import CONFLICT_PROPERTY, CONFLICT_TAG

_MARK = re.compile(
    r"""\.sync-conflict-\d{8}-\d{6}(?:-\w{7})?  # Syncthing
    | _conflict-\d{8}-\d{6}  # ownCloud
    | -(?-i:(?:DESKTOP|LAPTOP)-[A-Z0-9]{7,8})(?:-\d+)?$  # OneDrive, on a computer that Windows named
    | [ ]\(case[ ]conflict(?:[ ]\d+)?\)  # Dropbox
    | [ ]?[(（]  # Dropbox, Nextcloud, Obsidian Sync and Seafile, in the user's language and with a date
        (?=[^()]*(?:[ck]onfli|конфликт|冲突|衝突|競合|충돌))
        (?=[^()]*(?:[ck][oó]p[iy]|SFConflict|копия|副本|複本|コピー|사본))
        (?=.*\d{4}-?\d\d-?\d\d)
        (?:[^()（）]|\([^()]*\))*[)）](?:[ ]\(\d+\))?
    """,
    re.VERBOSE | re.IGNORECASE,
)
# iCloud and Google Drive add a number, and OneDrive the computer's name. So do people, so the texts must agree too.
_NUMBERED = re.compile(r"(.+) (?:[2-9]|\([1-9]\))")
_COMPUTER = re.compile(r"[A-Z][A-Z0-9-]{1,17}|.*(?:Mac|iPhone|iPad|PC|Laptop|Desktop|Surface).*")
_LEAST_RATIO = 80
_LEAST_SHARED = 0.6
_COMPARED_CHARACTERS = 3000
_TELLING_CHARACTERS = 20


def _declared_original(path: str) -> str | None:
    folder, name = posixpath.split(without_suffix(path))
    bare = _MARK.sub("", name)
    return posixpath.join(folder, bare) + path[len(without_suffix(path)) :] if bare and bare != name else None


def _possible_originals(path: str) -> list[str]:
    folder, name = posixpath.split(without_suffix(path))
    names = [found[1]] if (found := _NUMBERED.fullmatch(name)) else []
    names += (name[: dash.start()] for dash in re.finditer("-", name) if _COMPUTER.fullmatch(name, dash.end()))
    return [posixpath.join(folder, each) + path[len(without_suffix(path)) :] for each in names]


def _are_versions(first: str, second: str) -> bool:
    """Front matter and headings do not count, since pages from one template share them."""

    def lines(text: str) -> list[str]:
        return [line for line in map(str.strip, split_page(text)[2].splitlines()) if line and line[0] != "#"]

    shorter, longer = sorted((lines(first), lines(second)), key=lambda each: sum(map(len, each)))
    held = set(longer)
    shared = sum(len(line) for line in shorter if line in held)
    if shared >= max(_TELLING_CHARACTERS, _LEAST_SHARED * sum(map(len, shorter))):
        return True
    starts = ["\n".join(each)[:_COMPARED_CHARACTERS] for each in (shorter, longer)]
    return bool(shorter) and ratio(*starts) >= _LEAST_RATIO


def original_of(path: str, files: Container[str], text_of: Callable[[str], str]) -> str | None:
    """The file of which this is a conflicting copy. One that says so in its name is a copy even if that has gone."""
    if declared := _declared_original(path):
        return declared
    for original in _possible_originals(path):
        is_series = f"{without_suffix(original)} 1.md" in files
        if original in files and not is_series and _are_versions(text_of(path), text_of(original)):
            return original
    return None


def possible_copies(originals: Collection[str], files: Iterable[str]) -> list[str]:
    """Those of `files` that have to be looked at again when `originals` change, come or go."""
    # Most saves are of one file, and then this spares the patterns nearly all their work.
    starts = tuple(map(without_suffix, originals)) if len(originals) < 10 else ("",)
    return [
        path
        for path in files
        if path.startswith(starts)
        and any(each in originals for each in (_declared_original(path), *_possible_originals(path)))
    ]


def flag(page: Page, original: str, *, is_there: bool) -> None:
    """The copy gives up the names that it shares with the original, so that no link leads to it by mistake."""
    name = posixpath.basename(original)
    page.citation_key = None
    page.aliases = []
    page.tags.append(CONFLICT_TAG)
    page.properties[CONFLICT_PROPERTY] = name
    page.problems.append((0, f"a conflicting copy of {name}; move what you need into that file, and delete this one"))
    if is_there:
        page.links.append(Link(name, "path", CONFLICT_PROPERTY))
