import json
from pathlib import Path

from tests.gui.features.sources.transfer.test_export_dialog import export
from tests.gui.features.sources.transfer.test_import_dialog import drop

AWKWARD = Path(__file__).parents[4] / "awkward"


async def test_libraries_are_dropped_in_and_exported_for_another_program(opened, tmp_path):
    async with opened() as user:
        await drop(user, *(AWKWARD / name for name in ("zotero.csv", "pubmed.nbib", "database-export.bib")))
        await user.push("Import")
        await user.push("Done")
        await user.press("Ctrl+E")
        await export(user, "CSL-JSON", tmp_path / "out")
    items = json.loads((tmp_path / "out.csl.json").read_text())
    assert (len(items), items[0]["author"][0]) == (8, {"family": "Ruiz", "given": "Ana"})
