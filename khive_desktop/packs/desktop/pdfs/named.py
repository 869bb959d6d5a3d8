"""Attaches the PDFs that papers name in their `file` field."""

import os
from collections.abc import Sequence
from pathlib import Path

from khive_desktop.formats.pdf.process import PdfProcess
from khive_desktop.formats.references.files import named_pdfs
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.records import Entity, counted, quoted
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.pdfs.annotations import read_attached
from khive_desktop.packs.desktop.pdfs.attaching import attach_pdf
from khive_desktop.store import pdfs
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import ENTITIES
from khive_desktop.store.transaction import Transaction


def lacking(reader: Reader, papers: Sequence[Entity] | None = None) -> list[tuple[Entity, Path]]:
    """Each PDF that is named and not attached under that name. By default of all the papers that have none."""
    if papers is None:
        clause = "WHERE deleted_at ISNULL AND coalesce(properties ->> 'file', properties ->> 'pdf') LIKE '%.pdf%'"
        with_pdf = pdfs.holders(reader)
        papers = [paper for paper in reader.scan(ENTITIES, clause) if paper.seq not in with_pdf]
    return [
        (paper, path)
        for paper in papers
        for path in named_pdfs(paper.properties or {})
        if path.name not in (row.role for row in pdfs.of_record(reader, paper.seq))
    ]


def found_at(named: Path, folder: Path | None) -> Path | None:
    """A library may have moved from another machine, so ever shorter ends of the path are tried in `folder`."""
    # Mendeley leaves out the first slash.
    tried = [Path("/", named)] if named.is_absolute() or len(named.parts) > 2 else []
    if folder:
        tried += (folder.joinpath(*named.parts[start:]) for start in range(named.is_absolute(), len(named.parts)))
    # Windows would connect to the machine that such a path names.
    return next((path for path in tried if not path.as_posix().startswith("//") and os.path.isfile(path)), None)  # noqa: PTH113


def attach_named(tx: Transaction, papers: Sequence[Entity] | None, folder: Path | None, floor_bytes: int) -> Json:
    wanted = lacking(tx, papers)
    attached: list[Entity] = []
    problems = []
    with PdfProcess() as process:
        for done, (paper, named) in enumerate(wanted):
            tx.progress(f"Attaching {named.name}", done / len(wanted))
            try:
                if (path := found_at(named, folder)) is None:
                    raise InvalidInput(f"there is no file {named}")
                with tx.part(f"Attach the PDF of {quoted(paper)}"):
                    read_attached(tx, process, paper, attach_pdf(tx, paper, path, floor_bytes))
                attached.append(paper)
            except InvalidInput as error:
                problems.append({"id": paper.id, "name": paper.name, "reason": error.reason})
    tx.name = (
        f"Attach the PDF of {quoted(*attached)}" if len(attached) == 1 else f"Attach {counted(len(attached), 'PDF')}"
    )
    return {"attached": len(attached), "problems": problems}
