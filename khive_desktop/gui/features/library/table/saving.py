"""Writes the table as it is shown: its columns under their headings, and its rows in their order."""

from pathlib import Path
from typing import Any

from khive_desktop.formats.flat import Flat
from khive_desktop.gui.api import listing, transfer
from khive_desktop.gui.features.library.copying import cell_text
from khive_desktop.gui.features.library.table.lines import Rows
from khive_desktop.gui.features.library.table.sheets import Sheet
from khive_desktop.gui.state.session import Session
from khive_desktop.model.records import counted


async def save_table(session: Session, sheet: Sheet, rows: Rows, path: Path) -> None:
    seqs = sheet.arrays.seq[rows].tolist()
    records = await listing.records_by_seq(session, sheet.substrate, seqs)
    titles: list[str] = []
    for field in sheet.fields:
        titles.append(f"{field.title} ({len(titles) + 1})" if field.title in titles else field.title)

    def line(row: int, seq: int) -> dict[str, Any]:
        values = (sheet.whole_value(field, row, records[seq]) for field in sheet.fields)
        return {title: _cell(value) for title, value in zip(titles, values, strict=True) if value is not None}

    lines = (line(row, seq) for row, seq in zip(rows.tolist(), seqs, strict=True) if seq in records)
    await transfer.save_table(path, Flat(dict.fromkeys(titles, "string"), lines))
    session.say(f"Saved {counted(len(records), 'row')} to {path.name}, not encrypted.")


def _cell(value: Any) -> Any:
    return value if isinstance(value, int | float) else cell_text(value)
