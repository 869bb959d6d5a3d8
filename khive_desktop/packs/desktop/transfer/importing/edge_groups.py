"""The rows that give one edge each: those between the same two claims, with the same relation."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from khive_desktop.formats.records import EdgeRow, FileRows
from khive_desktop.model.own_words import Meant
from khive_desktop.packs.desktop.adoption import term_of
from khive_desktop.packs.desktop.transfer.importing.claims import Claim

Group = tuple[str, Claim, Claim, Meant, list[EdgeRow]]


class _Leaders(NamedTuple):
    """For each of a file's rows in turn, the ends and the relation of the group that it began, or else None."""

    path: str
    rows: Iterable[EdgeRow]
    sources: list[Claim | None]
    targets: list[Claim | None]
    relations: list[Meant | None]


def _pair(source: Claim, target: Claim) -> int:
    """Smaller than a tuple of them."""
    return id(source) << 64 | id(target)


class EdgeGroups:
    """A group's first row stays in its file, which may hold it packed. Give each row to `add` or `pass_over`."""

    def __init__(self) -> None:
        self._files: list[_Leaders] = []
        self._pairs: dict[str, set[int]] = defaultdict(set)
        self._later_rows: dict[tuple[Claim, Claim, str], list[EdgeRow]] = defaultdict(list)
        self.count = 0

    def begin(self, file: FileRows) -> None:
        self._files.append(_Leaders(str(file.path), file.edges, [], [], []))

    def has(self, source: Claim, target: Claim, term: str) -> bool:
        return _pair(source, target) in self._pairs[term]

    def add(self, source: Claim, target: Claim, meant: Meant, row: EdgeRow) -> None:
        term = term_of(meant)
        pairs, pair = self._pairs[term], _pair(source, target)
        if pair in pairs:
            self._later_rows[source, target, term].append(row)
            self.pass_over()
        else:
            pairs.add(pair)
            self.count += 1
            self._note(source, target, meant)

    def pass_over(self) -> None:
        self._note(None, None, None)

    def _note(self, source: Claim | None, target: Claim | None, meant: Meant | None) -> None:
        _, _, sources, targets, relations = self._files[-1]
        sources.append(source)
        targets.append(target)
        relations.append(meant)

    def save_memory(self) -> None:
        """For when `has` and `add` are no longer needed."""
        del self._pairs

    def __iter__(self) -> Iterator[Group]:
        """In the order in which they began, each with the path of its first row's file."""
        later = self._later_rows
        for path, *columns in self._files:
            for row, source, target, meant in zip(*columns, strict=True):
                if meant:
                    others = later.get((source, target, term_of(meant)), ()) if later else ()
                    yield path, source, target, meant, [row, *others]
