"""What the user has said about the files of one import, and what may be said. It knows no Qt."""

import re
from collections import Counter, defaultdict
from pathlib import Path

from khive_desktop.formats.registry import find_reader
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.transfer.importing.params import NO_IMPORT

_NODE_ROLES = {
    "name": "Name",
    "id": "Id",
    "kind": "Kind",
    "entity_type": "Subtype",
    "description": "Description",
    "tags": "Tags",
    "aliases": "Aliases",
}
_END_ROLES = {"source": "Edge from", "target": "Edge to"}
_EDGE_ROLES = {"relation": "Relation", "weight": "Weight"}
_PLAIN_ROLES = {"property": "Property", "ignore": "Leave out"}
_ROLES = _NODE_ROLES | _END_ROLES | _EDGE_ROLES | {"properties": "JSON properties"} | _PLAIN_ROLES
_SHARED_ROLES = ("name", *_PLAIN_ROLES)
_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western (Windows)",
    "iso8859-1": "Western (Latin-1)",
    "mac-roman": "Western (Mac)",
    "cp850": "Western (DOS)",
    "cp1250": "Central European",
    "cp1257": "Baltic",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp874": "Thai",
    "gb18030": "Chinese (GB)",
    "big5": "Chinese (Big5)",
    "cp932": "Japanese",
    "cp949": "Korean",
}
# The advice with which a refusal ends for the command line, and what it is here.
_ADVICE = {
    r"Choose one with --name-column.*": "Choose a name, or both ends of an edge, above the rows",
    r"name the file's encoding with --encoding.*": "choose another encoding",
    r"use --ignore-column": "leave them out",
    r"(?s)Choose with --ends-from.*": "Choose one",
    r" \(--[a-z-]+[^)]*\)": "",
}


class Mapping:
    """`params` holds the arguments of `desktop.import`. A sheet is one of `desktop.preview_import`'s."""

    def __init__(self, paths: list[Path]) -> None:
        self._paths = paths
        self._files: dict[str, Json] = defaultdict(lambda: {"sheets": {}})
        self._guesses: dict[str, str] = {}
        self.options: Json = {
            "kind": "concept",
            "on_conflict": "error",
            "remap": False,
            "force": False,
            "keep_unknown_kinds": False,
            "ends_from": [],
        }
        self.words: dict[str, dict[str, str]] = {"kinds": {}, "relations": {}, "ends": {}}

    @property
    def params(self) -> Json:
        return {"paths": [str(path) for path in self._paths], "files": dict(self._files)} | self.options | self.words

    def sheets_of(self, preview: Json) -> list[Json]:
        """With an empty one for each text file that could not be read, so that its encoding can be chosen."""
        sheets: list[Json] = list(preview["sheets"])
        seen = {*(sheet["file"] for sheet in sheets), *preview["archives"]}
        unread = [path for path in self._paths if str(path) not in seen and "refusal" in preview and is_text(path)]
        for sheet in sheets:
            if sheet["encoding"] and not self.encoding(sheet):
                self._guesses[sheet["file"]] = sheet["encoding"]
        return sheets + [{"file": str(path), "title": "", "columns": [], "samples": []} for path in unread]

    def encoding(self, sheet: Json) -> str | None:
        chosen: str | None = self._files.get(sheet["file"], {}).get("encoding")
        return chosen

    def encodings(self, sheet: Json) -> dict[str | None, str]:
        guess = self._guesses.get(sheet["file"])
        is_declared = _encoding_of(Path(sheet["file"])) == "declared"
        unchosen = f"Guessed: {_ENCODINGS.get(guess, guess.upper())}" if guess else "Guess"
        titles: dict[str | None, str] = {None: "As the file declares" if is_declared else unchosen}
        titles.update(_ENCODINGS.items())
        return titles

    def choose_encoding(self, sheet: Json, encoding: str | None) -> None:
        # The columns' names may read differently now.
        self._files[sheet["file"]] = {"encoding": encoding, "sheets": {}}

    def choose_import(self, import_id: str) -> None:
        """Earlier answers stay, since they may be about other ends. The last one counts most."""
        earlier = [each for each in self.options["ends_from"] if each not in (import_id, NO_IMPORT)]
        self.options["ends_from"] = [*earlier, import_id]

    def choose_for_all_ends(self, choice: str) -> None:
        self.options["missing_ends"] = choice
        self.words["ends"] = {}

    def choose_role(self, sheet: Json, column: str, role: str) -> None:
        if role in _END_ROLES:
            self.options["ends_from"] = []
        sheets = self._files[sheet["file"]]["sheets"]
        earlier = sheets.get(sheet["title"], {})
        chosen = {name: had for name, had in earlier.items() if had != role or role in _SHARED_ROLES} | {column: role}
        # Several names are joined from left to right.
        sheets[sheet["title"]] = {
            each["name"]: chosen[each["name"]] for each in sheet["columns"] if each["name"] in chosen
        }


def _encoding_of(path: Path) -> str | None:
    reader = find_reader(path)
    return reader.encoding if reader else None


def is_text(path: Path) -> bool:
    return _encoding_of(path) is not None


def sheet_titles(sheets: list[Json]) -> list[str]:
    """A file is told from its namesakes by its folder."""
    names = Counter(Path(file).name for file in {sheet["file"] for sheet in sheets})
    titles = []
    for sheet in sheets:
        path = Path(sheet["file"])
        name = path.name if names[path.name] == 1 else f"{path.parent.name}/{path.name}"
        titles.append(f"{name}: {sheet['title']}" if sheet["title"] else name)
    return titles


def roles_for(sheet: Json, column: Json) -> dict[str, str]:
    """The roles that would have an effect on this column."""
    if column["fixed"]:
        return {column["role"]: _ROLES[column["role"]]}
    if sheet["has_fixed_roles"]:
        return _PLAIN_ROLES
    held = {each["role"] for each in sheet["columns"]}
    barred = {each["role"] for each in sheet["columns"] if each["fixed"]}
    if "id" in barred:
        barred |= _END_ROLES.keys()
    if not held & _END_ROLES.keys():
        barred |= _EDGE_ROLES.keys()
    elif not held & _NODE_ROLES.keys():
        barred |= _NODE_ROLES.keys()
    return {role: title for role, title in _ROLES.items() if role not in barred or role == column["role"]}


def in_window_words(reason: str) -> str:
    for written, meant in _ADVICE.items():
        reason = re.sub(written, meant, reason)
    return reason
