import json

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

from khive_desktop.formats.registry import TITLES, WRITERS
from tests.gui.user import LEFT
from tests.waiting import until


async def export(user, title, path):
    await user.push(title)
    QTest.mouseClick(user.button("Export…"), LEFT)
    await user.pick_files(path)


async def test_each_format_says_what_it_leaves_out_and_that_it_is_not_encrypted(sample):
    async with sample as user:
        await user.menu("File", "Export…")
        for name, each in WRITERS.items():
            await user.push(TITLES[name])
            assert (user.sees(each.leaves_out), user.sees("not encrypted")) == (True, True)


async def test_an_export_says_what_it_wrote(sample, tmp_path):
    async with sample as user:
        await user.press("Ctrl+E")
        await export(user, "khive-kg archive", tmp_path / "out")
        written = json.loads((tmp_path / "out.json").read_text())
        assert user.sees(f"Wrote {len(written['entities'])} entities and {len(written['edges'])} edges, unencrypted")
        assert (user.sees("Not written: 18 notes, 2 pages"), user.sees("sha256:")) == (True, True)
        await user.push("Done")
        assert user.front is user.window


async def test_markdown_goes_into_a_new_folder_inside_the_chosen_one(sample, tmp_path):
    (tmp_path / "graph Markdown").mkdir()
    async with sample as user:
        await user.press("Ctrl+E")
        await export(user, "Markdown folder", tmp_path)
    assert (tmp_path / "graph Markdown 2" / "person" / "Ada Lovelace.md").is_file()


async def test_the_dialog_stays_when_the_picker_is_closed_or_a_file_is_in_the_way(sample, tmp_path):
    (tmp_path / "out-edges.csv").write_text("mine")
    async with sample as user:
        await user.press("Ctrl+E")
        QTest.mouseClick(user.button("Export…"), LEFT)
        QTest.keyClick(await until(lambda: isinstance(user.front, QFileDialog) and user.front), Qt.Key.Key_Escape)
        await user.rest()
        await export(user, "CSV tables", tmp_path / "out.csv")
        assert user.sees("would replace out-edges.csv")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
