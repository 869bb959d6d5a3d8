"""The account of an import, in which every row that was read appears once."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from khive_desktop.formats.records import Listed, Problem
from khive_desktop.model.own_words import Word
from khive_desktop.model.records import Entity, counted, shortened
from khive_desktop.model.value_text import value_text
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.adoption import names_by_sort
from khive_desktop.packs.desktop.fates import Fate, account

_MOST_KEPT_LISTED = 1000


@dataclass
class Report:
    entities: Counter[Fate] = field(default_factory=Counter)
    edges: Counter[Fate] = field(default_factory=Counter)
    problems: list[Problem] = field(default_factory=list)
    archives: list[Json] = field(default_factory=list)
    #: How many notes, attachments, proposals and views were added.
    others: Counter[str] = field(default_factory=Counter)
    #: How many entities and edges keep the kind or relation that an earlier mapping gave them.
    mapped_otherwise: Counter[str] = field(default_factory=Counter)
    warnings: list[str] = field(default_factory=list)
    #: How many cells did not change their record.
    kept: int = 0
    #: Zotero's items are not on any.
    has_lines: bool = True
    renames: list[Json] = field(default_factory=list)
    #: The rows that were added though they may stand for a stored entity.
    doubts: list[Json] = field(default_factory=list)
    #: The earlier imports that have ids which the edges name, and whether each was used.
    earlier_imports: list[Json] = field(default_factory=list)
    missing_ends: Json | None = None
    #: The own kinds and relations that it has defined.
    words: list[Word] = field(default_factory=list)

    def fates_of(self, listed: Listed) -> Counter[Fate]:
        return self.entities if listed == "entities" else self.edges

    def skip(self, problem: Problem) -> None:
        self.fates_of(problem.of)["skipped"] += 1
        self.problems.append(problem)

    def note_rename(self, path: Path, line: int, old: Entity, new: Entity) -> None:
        if old.name != new.name:
            self.renames.append({"file": str(path), "line": line, "from": old.name, "to": new.name})

    def note_doubt(self, path: Path, line: int, name: str, stored: Entity) -> None:
        self.doubts.append({"file": str(path), "line": line, "name": name, "may_be": stored.name})

    def note_kept(self, path: Path, line: int, name: str, title: str, cause: str) -> None:
        """A cell that did not change the record called `title`."""
        self.kept += 1
        if self.kept <= _MOST_KEPT_LISTED:
            cell = f"“{shortened(name)}” of {title}"
            place = place_words(str(path), line if self.has_lines else 0)
            self.warnings.append(f"{place}: {cell} stays as it is: it {cause}")

    def note_untaken(self, path: Path, line: int, title: str, untaken: Json) -> None:
        for name, value in untaken.items():
            given = "none" if value is None else f"“{shortened(value_text(value), 80)}”"
            self.note_kept(path, line, name, title, f"has also been changed here, and the file now has {given}")

    def to_json(self) -> Json:
        report: Json = {"entities": account(self.entities), "edges": account(self.edges)}
        in_order = sorted(self.problems, key=lambda problem: (problem.file, problem.line))
        report["problems"] = [{"file": each.file, "line": each.line, "reason": each.reason} for each in in_order]
        warnings = list(self.warnings)
        if self.kept > _MOST_KEPT_LISTED:
            warnings.append(f"Likewise left as it is here: {counted(self.kept - _MOST_KEPT_LISTED, 'more value')}")
        extras: Json = {"also_added": dict(+self.others), "warnings": warnings, "archives": self.archives}
        extras |= {"renames": self.renames, "doubts": self.doubts}
        extras |= {"earlier_imports": self.earlier_imports, "missing_ends": self.missing_ends}
        extras |= names_by_sort(self.words)
        extras["mapped_otherwise"] = dict(+self.mapped_otherwise)
        return report | {name: value for name, value in extras.items() if value}


def mapped_otherwise_words(kept: Json) -> str:
    nouns = {"entities": "entity", "edges": "edge"}
    which = " and ".join(counted(kept[name], noun) for name, noun in nouns.items() if name in kept)
    return f"Left as an earlier import mapped them: {which}"


def place_words(file: str, line: int) -> str:
    """A PDF has no lines, and gives 0."""
    return Path(file).name + (f", line {line:,}" if line else "")


def _doubt_words(doubt: Json) -> str:
    place = place_words(doubt["file"], doubt["line"])
    name = shortened(doubt["name"], 80)
    other = shortened(doubt["may_be"], 80)
    return f"{place}: “{name}” may be the stored “{other}”. It is added, and offered as a duplicate"


def _ends_words(report: Json, *, names_options: bool) -> list[str]:
    imports = report.get("earlier_imports", [])
    lines = [f"The ends are taken as ids of {each['title']}" for each in imports if each["is_used"]]
    if imports and not lines:
        option = f" (--ends-from {imports[0]['id']} does)" if names_options else ""
        lines.append(f"The ends were not taken as ids of {imports[0]['title']}{option}")
    for each in report.get("missing_ends", {}).get("listed", ()):
        if each["choice"] == "nearest":
            end = shortened(each["end"], 80)
            name = shortened(each["nearest"], 80)
            lines.append(f"“{end}” is matched to “{name}”, in {counted(each['rows'], 'row')}")
    return lines


def remarks(report: Json, *, names_options: bool) -> list[str]:
    """What a report says besides its counts and problems, as lines for a person. Options are the command line's."""
    added = [counted(count, name.removesuffix("s")) for name, count in report.get("also_added", {}).items()]
    lines = [f"Also added: {', '.join(added)}"] if added else []
    for sort in ("kinds", "relations"):
        if names := report.get(f"new_{sort}"):
            lines.append(f"New {sort} of your own: {', '.join(names)}")
    if kept := report.get("mapped_otherwise"):
        option = " (--remap changes them)" if names_options else ""
        lines.append(mapped_otherwise_words(kept) + option)
    lines += _ends_words(report, names_options=names_options)
    lines += map(_doubt_words, report.get("doubts", ()))
    lines += (f"{each['file']} was passed over: {each['reason']}" for each in report.get("passed_over") or ())
    return lines + [warning for part in (report, *report.get("archives", ())) for warning in part.get("warnings", ())]
