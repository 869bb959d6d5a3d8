"""What entities and edges share in being taken back from an export."""

from abc import ABC, abstractmethod
from typing import ClassVar, Generic, TypeVar

from khive_desktop.formats.records import EdgeRow, FileRows, Listed, NodeRow, Problem
from khive_desktop.model.errors import REFUSALS
from khive_desktop.model.records import Edge
from khive_desktop.packs.desktop.fates import Fate
from khive_desktop.packs.desktop.transfer.importing.own_exports.cells import Edits, R, Sheet
from khive_desktop.packs.desktop.transfer.importing.own_exports.merging import Merging
from khive_desktop.packs.desktop.transfer.importing.report import Report
from khive_desktop.packs.desktop.transfer.importing.vocabulary import Vocabulary
from khive_desktop.store.transaction import Transaction

Row = TypeVar("Row", NodeRow, EdgeRow)


class Taking(ABC, Generic[R, Row]):
    """`stored` are the records that the file's rows name, by their ids."""

    listed: ClassVar[Listed]

    def __init__(
        self, tx: Transaction, vocabulary: Vocabulary, file: FileRows, report: Report, stored: dict[str, R]
    ) -> None:
        self._tx = tx
        self._ontology = vocabulary.ontology
        self._words = vocabulary.words
        self._file = file
        self._report = report
        self._stored: dict[str, R] = stored
        properties = (each.metadata if isinstance(each, Edge) else each.properties for each in stored.values())
        self._sheet = Sheet(tx, file, properties)

    def run(self) -> None:
        rows = self._rows()
        merging = Merging(self._tx, self._file.path, self._report, {id_: edits for id_, (_, edits) in rows.items()})
        for record_id, (row, _) in rows.items():
            try:
                self._report.fates_of(self.listed)[self._take(self._stored[record_id], row, merging)] += 1
            except REFUSALS as refusal:
                self._skip(row, refusal.reason)

    def _skip(self, row: Row, reason: str) -> None:
        self._report.skip(Problem(str(self._file.path), row.line, reason, self.listed))

    @abstractmethod
    def _rows(self) -> dict[str, tuple[Row, Edits]]:
        """Each record's row, which leaves the file."""

    @abstractmethod
    def _take(self, exported: R, row: Row, merging: Merging) -> Fate:
        """A refusal costs only this row."""
