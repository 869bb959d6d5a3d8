"""What the user has said about the files of one import, and what may be said. It knows no Qt."""

from collections import Counter
from pathlib import Path

from khive_desktop.formats.registry import find_reader
from khive_desktop.gui.api.transfer import NO_IMPORT, Column, FileChoices, ImportChoices, ImportPreview, Sheet

_NODE_ROLES = {
    "name": "Name",
    "id": "Id",
    "kind": "Kind",
    "own_kind": "Own kind",
    "entity_type": "Subtype",
    "description": "Description",
    "tags": "Tags",
    "aliases": "Aliases",
}
_END_ROLES = {"source": "Edge from", "target": "Edge to"}
_EDGE_ROLES = {"relation": "Relation", "own_relation": "Own relation", "weight": "Weight"}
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


class Mapping:
    """Keeps `choices` in step with what is chosen in the preview."""

    def __init__(self, paths: list[Path]) -> None:
        self._paths = paths
        self._guesses: dict[str, str] = {}
        self.choices = ImportChoices([str(path) for path in paths])

    def sheets_of(self, preview: ImportPreview) -> list[Sheet]:
        """With an empty one for each text file that could not be read, so that its encoding can be chosen."""
        sheets = preview["sheets"]
        seen = {*(sheet["file"] for sheet in sheets), *preview["archives"]}
        unread = [path for path in self._paths if str(path) not in seen and "refusal" in preview and is_text(path)]
        for sheet in sheets:
            if sheet["encoding"] and not self.encoding(sheet):
                self._guesses[sheet["file"]] = sheet["encoding"]
        return sheets + [_empty_sheet(path) for path in unread]

    def encoding(self, sheet: Sheet) -> str | None:
        return self.choices.files.get(sheet["file"], FileChoices()).encoding

    def encodings(self, sheet: Sheet) -> dict[str | None, str]:
        guess = self._guesses.get(sheet["file"])
        is_declared = _encoding_of(Path(sheet["file"])) == "declared"
        unchosen = f"Guessed: {_ENCODINGS.get(guess, guess.upper())}" if guess else "Guess"
        titles: dict[str | None, str] = {None: "As the file declares" if is_declared else unchosen}
        titles.update(_ENCODINGS.items())
        return titles

    def choose_encoding(self, sheet: Sheet, encoding: str | None) -> None:
        # The columns' names may read differently now.
        self.choices.files[sheet["file"]] = FileChoices(encoding)

    def choose_import(self, import_id: str) -> None:
        """Earlier answers stay, since they may be about other ends. The last one counts most."""
        earlier = [each for each in self.choices.ends_from if each not in (import_id, NO_IMPORT)]
        self.choices.ends_from = [*earlier, import_id]

    def choose_for_all_ends(self, choice: str) -> None:
        self.choices.missing_ends = choice
        self.choices.ends = {}

    def choose_role(self, sheet: Sheet, column: str, role: str) -> None:
        if role in _END_ROLES:
            self.choices.ends_from = []
        sheets = self.choices.files.setdefault(sheet["file"], FileChoices()).sheets
        earlier = sheets.get(sheet["title"], {})
        chosen = {name: had for name, had in earlier.items() if had != role or role in _SHARED_ROLES} | {column: role}
        # Several names are joined from left to right.
        sheets[sheet["title"]] = {
            each["name"]: chosen[each["name"]] for each in sheet["columns"] if each["name"] in chosen
        }


def _empty_sheet(path: Path) -> Sheet:
    return Sheet(file=str(path), title="", encoding=None, has_fixed_roles=False, columns=[], samples=[])


def _encoding_of(path: Path) -> str | None:
    reader = find_reader(path)
    return reader.encoding if reader else None


def is_text(path: Path) -> bool:
    return _encoding_of(path) is not None


def sheet_titles(sheets: list[Sheet]) -> list[str]:
    """A file is told from its namesakes by its folder."""
    names = Counter(Path(file).name for file in {sheet["file"] for sheet in sheets})
    titles = []
    for sheet in sheets:
        path = Path(sheet["file"])
        name = path.name if names[path.name] == 1 else f"{path.parent.name}/{path.name}"
        titles.append(f"{name}: {sheet['title']}" if sheet["title"] else name)
    return titles


def roles_for(sheet: Sheet, column: Column) -> dict[str, str]:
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
