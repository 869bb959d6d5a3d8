"""Finds the folders that hold templates, and not pages about them."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from khive_desktop.formats.markdown import split_page
from khive_desktop.formats.markdown_links import mark
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.values import name_key
from khive_desktop.packs.desktop.pages.folders import disk

_SETTINGS = {"templates.json": "folder", "plugins/templater-obsidian/data.json": "templates_folder"}
_WORD = re.compile(r"(?<![a-z])(templates?|templater|vorlagen|plantillas|modèles|шаблоны)(?![a-z])|模板|テンプレート")
# What may stand beside that word in a name that says no more than it: a number, a sign, or letters to sort by.
_FILLER = re.compile(r"\b(my|notes?|obsidian|[xz]+)\b|[\W\d]")
_BLANK = re.compile(r"\{\{[^{}\n]+\}\}|<%|\$\{?FOAM_")
_MOST_PROSE_OF_A_SKELETON = 100
_SAMPLED_FILES = 40
_SAMPLED_CHARACTERS = 20_000


def folders_above(path: str) -> Iterator[str]:
    parts = path.split("/")
    return ("/".join(parts[:depth]) for depth in range(1, len(parts)))


def _named_in_settings(root: str) -> Iterator[str]:
    for name, key in _SETTINGS.items():
        with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
            yield str(json.loads(Path(root, ".obsidian", name).read_bytes())[key]).strip("/")


def _has_blanks(text: str) -> bool:
    """Outside code, where a page about templates would show them."""
    front, fields, body = split_page(text)
    return bool(_BLANK.search("\n".join([front, *fields.values(), mark(body).prose])))


def _is_skeleton(text: str) -> bool:
    lines = (line.strip() for line in split_page(text)[2].splitlines())
    return sum(len(line) for line in lines if not line.startswith(("#", "![[", "|"))) <= _MOST_PROSE_OF_A_SKELETON


def _holds_templates(root: str, folder: str, files: list[str]) -> bool:
    """Most files must bear out a name like Templates, and nearly all one like Showcases & Templates."""
    name = name_key(folder.rpartition("/")[2]).replace("_", " ")
    if not _WORD.search(name):
        return False
    texts = []
    for path in files[:: len(files) // (_SAMPLED_FILES + 1) + 1]:
        with suppress(OSError, InvalidInput):
            texts.append(disk.read_file(root, path)[0][:_SAMPLED_CHARACTERS])
    if _FILLER.sub("", _WORD.sub(" ", name)):
        return sum(map(_has_blanks, texts)) > 0.85 * len(texts)
    return sum(_has_blanks(text) or _is_skeleton(text) for text in texts) > 0.5 * len(texts)


def template_folders(root: str, files: Iterable[str]) -> dict[str, int]:
    """The outermost ones, with their numbers of files."""
    inside: dict[str, list[str]] = defaultdict(list)
    for path in sorted(files):
        for folder in folders_above(path):
            inside[folder].append(path)
    named = set(_named_in_settings(root))
    found: dict[str, int] = {}
    for folder, paths in inside.items():
        if found.keys().isdisjoint(folders_above(folder)) and (
            folder in named or _holds_templates(root, folder, paths)
        ):
            found[folder] = len(paths)
    return found
