"""Decides which edited cells change their record, and remembers them, so that the file can be edited further."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

from khive_desktop.model.records import Provenance
from khive_desktop.model.three_way import carry_over_set, same
from khive_desktop.packs.desktop.transfer.importing.claims import SOURCE_PREFIX
from khive_desktop.packs.desktop.transfer.importing.identity.sources import path_digest
from khive_desktop.packs.desktop.transfer.importing.own_exports.cells import LISTS, PROPERTY, Cells, Edits
from khive_desktop.packs.desktop.transfer.importing.report import Report
from khive_desktop.store.tables import PROVENANCE
from khive_desktop.store.transaction import Transaction


def _key(record_id: str, edits: Edits) -> str:
    return f"{record_id} {edits.stamp}"


def _given(name: str, base: Cells, edited: Iterable[Cells]) -> list[object]:
    """The values that a cell has had in the export and in its edited copies."""
    return [base.get(name), *(cells[name] for cells in edited if name in cells)]


class Merging:
    """For one file, whose `rows` are the edits of each record by its id.

    A row of provenance holds the cells that one file has edited in one export of a record.
    """

    def __init__(self, tx: Transaction, path: Path, report: Report, rows: Mapping[str, Edits]) -> None:
        self._tx = tx
        self._path = path
        self._report = report
        self._rows = rows
        any_file = f"{SOURCE_PREFIX}{tx.author.namespace} edits "
        self._source = any_file + path_digest(path)
        self._earlier: dict[str, dict[str, Provenance]] = defaultdict(dict)
        for row in tx.given_under(_key(record_id, edits) for record_id, edits in rows.items()):
            if row.source.startswith(any_file):
                self._earlier[row.key][row.source] = row

    def may_change(self, record_id: str) -> bool:
        edits = self._rows[record_id]
        return bool(edits.edited or edits.spoilt) or _key(record_id, edits) in self._earlier

    def changes(self, record_id: str, now: Cells, line: int, title: str) -> Cells:
        """What the record takes. Where it has itself been changed since the export, it keeps its own value."""
        edits = self._rows[record_id]
        earlier = {source: row.fields["edited"] for source, row in self._earlier[_key(record_id, edits)].items()}
        here = earlier.get(self._source, {})
        changed: Cells = {}
        for name in edits.spoilt:
            self._say(line, name, title, "has lost letters to the file's encoding; save the file as CSV UTF-8")
        # A cell that this file had edited, and that is as exported again, goes back.
        for name, wanted in ({name: edits.base.get(name) for name in here} | edits.edited).items():
            last = here.get(name, edits.base.get(name))
            if same(wanted, last) or same(wanted, now.get(name)) or name in edits.spoilt:
                continue
            if name in LISTS:
                changed[name] = carry_over_set(now[name], last or [], wanted or [])
            elif any(same(now.get(name), given) for given in _given(name, edits.base, earlier.values())):
                changed[name] = wanted
            else:
                self._say(line, name, title, "has also been changed here since the export")
        return changed

    def remember(self, record_id: str, entity_id: str) -> None:
        """The row goes when that entity is erased."""
        tx = self._tx
        edits = self._rows[record_id]
        key = _key(record_id, edits)
        if row := self._earlier[key].get(self._source):
            tx.save(row, row._replace(fields={"edited": edits.edited}))
        elif edits.edited and edits.stamp is not None:
            tx.add(Provenance(tx.next_seq(PROVENANCE), self._source, key, entity_id, {"edited": edits.edited}, {}))

    def _say(self, line: int, name: str, title: str, cause: str) -> None:
        self._report.note_kept(self._path, line, name.removeprefix(PROPERTY), title, cause)
