"""Editing a watched folder's files in the window."""

import errno
import os
import re

from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtGui import QColor, QGuiApplication, QImage, QTextCursor

from benchmarks.pdf_files import write_pdf
from khive_desktop.formats.edited_text import differences, for_editing, with_edits
from khive_desktop.gui.kit.completing import CompletingEditor
from khive_desktop.model.pdfs import PdfPlace, pdf_address
from khive_desktop.packs.desktop.pages.files import replacing
from tests.folders.vault import snapshot, write
from tests.gui.features.pages.test_pages import click_words, pages
from tests.gui.features.pdfs.reading import pane_of, paper_with, select
from tests.packs.client import NO_SUCH_ID
from tests.packs.desktop.pdfs.papers import SECOND
from tests.waiting import until


async def editable(registry, root, files):
    added = await registry.dispatch("desktop.add_folder", {"path": str(write(root, files))})
    await registry.dispatch("desktop.allow_editing", {"id": added["folder"]["id"], "allow": True})


async def open_page(user, name):
    user.view.select([user.seq(name)])
    pane = await user.open_tab("Pages")
    await user.rest()
    pane.editor.setFocus()
    pane.editor.moveCursor(QTextCursor.MoveOperation.End)
    return pane


def test_every_character_comes_back_from_the_editor(qapp):
    every = "".join(chr(code) for code in (*range(1, 0xD800), *range(0xE000, 0x10100)))
    editor = CompletingEditor("Markdown", "")
    for text in ("\n".join(every[start : start + 64] for start in range(0, len(every), 64)), "\ufeffa", "\ufffea"):
        editor.setPlainText(for_editing(text))
        assert with_edits(text, editor.text()) == text


LINES = st.lists(st.sampled_from(["a", "b ", "\n", "\r\n", "\r", "\u2028", "\u2029", "\u00a0"]), max_size=12).map(
    "".join
)


@given(LINES, LINES, LINES)
def test_what_is_on_either_side_of_an_edit_keeps_its_bytes(before, after, typed):
    original = f"{before}<>{after}"
    saved = with_edits(original, for_editing(original).replace("<>", f"<{for_editing(typed)}>"))
    assert (saved.partition("<")[0], saved.partition(">")[2]) == (before, after)
    assert for_editing(saved) == for_editing(f"{before}<{typed}>{after}")


async def test_a_folder_is_written_in_once_that_is_allowed(opened, registry, tmp_path):
    original = "\ufeffOne\u00a0[[Idea]]\r\n\r\n- last".encode()
    root = write(tmp_path / "vault", {"notes/Plan.md": original, ".obsidian/app.json": "{}"})
    await registry.dispatch("desktop.add_folder", {"path": str(root)})
    file, before = root / "notes/Plan.md", snapshot(root)
    async with opened() as user:
        pane = await open_page(user, "Plan")
        pages(user).shell.requests.quote_in_page.emit("> no")
        await until(lambda: "cannot be edited" in user.bench.session.message)
        await user.push("Edit…")
        assert user.sees("not encrypted")
        await user.push("Allow editing")
        assert snapshot(root) == before
        await open_page(user, "Plan")
        await user.press("Return")
        await user.type("next")
        await user.press("Ctrl+S")
        assert file.read_bytes() == original + b"\r\n- next"
        await user.press("Ctrl+A", "Ctrl+X", "Ctrl+V", "Ctrl+S")
        assert file.read_bytes() == original + b"\r\n- next"
        await user.menu("Edit", "Undo")
        assert (file.read_bytes(), pane.editor.text()) == (original, "One\u00a0[[Idea]]\n\n- last")

        await click_words(user, pane.preview, "Idea")
        await user.push("Create")
        picture = QImage(30, 20, QImage.Format.Format_RGB32)
        picture.fill(QColor("red"))
        QGuiApplication.clipboard().setImage(picture)
        await user.press("Ctrl+V", "Ctrl+S")
        (pasted,) = root.glob("*.png")
        assert (root / "notes/Idea.md").read_text() == f"![[{pasted.name}]]"
        await until(lambda: 'width="30"' in pane.preview.toHtml())

        asked = []
        pane.links.pdf_chosen.disconnect()
        pane.links.pdf_chosen.connect(asked.append)
        pages(user).shell.requests.quote_in_page.emit(f"> words [page 3]({pdf_address(NO_SUCH_ID, 3)})")
        await until(lambda: "page 3" in pane.preview.toPlainText())
        await click_words(user, pane.preview, "page 3")
        assert asked == [PdfPlace(NO_SUCH_ID, 3)]
        await user.push("More for this page")
        await user.choose("Allow editing")
        assert "\n\n> words" in (root / "notes/Idea.md").read_text()
        assert not pane.editor.isVisible()
    QGuiApplication.clipboard().clear()


async def test_a_passage_of_a_pdf_is_quoted_in_a_file_and_cited_in_its_export(opened, registry, tmp_path):
    await editable(registry, root := tmp_path / "vault", {"Plan.md": "---\nk: v\n---\nFirst."})
    async with opened() as user:
        await paper_with(user, write_pdf(tmp_path / "book.pdf", SECOND), authors="Kaiming He", year=2016)
        pane = await open_page(user, "Plan")
        await user.find("degradation problem suggests")
        await select(user, 1, "solvers", "approximating")
        await user.push("Green")
        await user.push("Quote in a page")
        await until(lambda: "First.\n\n> “solvers might" in (root / "Plan.md").read_text())
        await user.push("Close PDF")
        await click_words(user, pane.preview, "p. 1")
        assert pane_of(user).reader.view.isVisible()
        await user.do("desktop.export_page", id="Plan", path=str(tmp_path / "out.html"))
    assert "approximating” (He 2016, p. 1)" in re.sub("<[^>]*>", "", (tmp_path / "out.html").read_text())


async def test_both_versions_are_shown_and_each_way_out_loses_nothing(opened, registry, tmp_path):
    await editable(registry, root := tmp_path / "vault", {"Plan.md": "one", "Other.md": "other"})
    file = root / "Plan.md"
    async with opened() as user:
        pane = await open_page(user, "Plan")

        async def clash(theirs):
            pane.editor.moveCursor(QTextCursor.MoveOperation.End)
            pane.editor.insertPlainText(" mine")
            file.unlink() if theirs is None else file.write_text(theirs)
            await user.press("Ctrl+S")
            assert pane.editor.text().endswith(" mine")

        await clash("two")
        assert (pane.ways_out.other_version.text.toPlainText(), pane.ways_out.other_version.isVisible()) == (
            "two",
            True,
        )
        await user.type("!")
        await user.press("Ctrl+S")
        user.view.select([user.seq("Other")])
        await user.rest()
        assert (pane.title.text(), file.read_text()) == ("Plan", "two")
        assert pane.tree.currentItem().text(0) == "Plan"
        file.write_text("three")
        await until(lambda: pane.ways_out.other_version.text.toPlainText() == "three")
        await user.push("Keep mine")
        assert (file.read_text(), pane.ways_out.isVisible()) == ("one mine!", False)
        await user.menu("Edit", "Undo")
        assert file.read_text() == "three"

        await clash("four")
        await user.push("Keep the file's")
        assert (file.read_text(), pane.editor.text()) == ("four", "four")
        await clash(None)
        await user.push("Write it again")
        assert file.read_text() == "four mine"
        await clash("five")
        await user.push("Keep both")
        assert (file.read_text(), (root / "Plan (my version).md").read_text()) == ("five", "four mine mine")
        assert pane.title.text() == "Plan (my version)"
        file = root / "Plan (my version).md"
        pane.editor.insertPlainText("kept ")
        file.write_bytes(b"\xff Latin-1")
        await user.press("Ctrl+S")
        await user.push("Keep in the store")
        assert (file.read_bytes(), pane.open.page.file, "kept " in pane.open.text) == (b"\xff Latin-1", None, True)


async def test_typing_that_a_full_disk_refused_survives_a_lock(opened, registry, tmp_path, store_key, monkeypatch):
    await editable(registry, root := tmp_path / "vault", {"Plan.md": "one"})
    file = root / "Plan.md"

    def full(*args, **more):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    async def lock_and_unlock(meanwhile):
        await user.press("Ctrl+L")
        await until(lambda: user.bench is None)
        await user.rest()
        meanwhile()
        await user.unlock(store_key.recovery_key)

    async with opened() as user:
        await open_page(user, "Plan")
        await user.type(" two")
        await lock_and_unlock(lambda: None)
        assert file.read_text() == "one two"
        await open_page(user, "Plan")
        with monkeypatch.context() as patch:
            patch.setattr(replacing, "_write", full)
            await user.type(" three")
            await user.press("Ctrl+S")
            assert user.sees("no space left")
            await lock_and_unlock(lambda: file.write_text("theirs"))
        await until(lambda: user.sees("Unsaved typing"))
        await user.push("Put it back")
        pane = pages(user).pane
        await until(lambda: pane.ways_out.other_version.text.toPlainText() == "theirs")
        assert pane.state.text() == "Not saved"
        await user.press("Ctrl+S")
        assert (pane.editor.text(), file.read_text()) == ("one two three", "theirs")
        await user.push("Keep mine")
    assert file.read_text() == "one two three"


PIECES = st.lists(st.sampled_from(["a", "b ", "\n", "\U0001f600", "\f"]), max_size=20).map("".join)


@given(PIECES, PIECES)
def test_the_differences_of_two_texts_spell_both(old, new):
    found = list(differences(old, new))
    assert "".join(each.kept + each.removed for each in found) == old
    assert "".join(each.kept + each.added for each in found) == new


async def test_the_cursor_keeps_to_its_words_when_the_file_changes(opened, registry, tmp_path):
    await editable(registry, root := tmp_path / "vault", {"Plan.md": "Top \U0001f600\nmiddle word\nlast"})
    file = root / "Plan.md"

    async def changed_outside(text):
        file.write_text(text)
        await until(lambda: pane.editor.text() == text)

    async with opened() as user:
        pane = await open_page(user, "Plan")
        await changed_outside("Top \U0001f600\nmiddle word\nlast\nadded")
        await user.type("!")
        await user.press("Ctrl+S", "Up", "End")
        await changed_outside("\U0001f600 New\nTop \U0001f600\nthe middle word\nlast!\nadded too")
        await user.type("s")
        await user.press("Ctrl+S")
        assert file.read_text() == "\U0001f600 New\nTop \U0001f600\nthe middle words\nlast!\nadded too"
        await user.press("Ctrl+Z", "Ctrl+Z", "Ctrl+S")
        assert file.read_text() == "Top \U0001f600\nmiddle word\nlast!\nadded"


async def test_the_view_keeps_to_its_lines_when_the_file_grows_above(opened, registry, tmp_path):
    text = "".join(f"line {number}\n" for number in range(300))
    await editable(registry, root := tmp_path / "vault", {"Plan.md": text})
    async with opened() as user:
        pane = await open_page(user, "Plan")
        pane.editor.verticalScrollBar().setValue(100)
        (root / "Plan.md").write_text("new\n" * 30 + text)
        await until(lambda: pane.editor.text().startswith("new"))
        assert pane.editor.firstVisibleBlock().text() == "line 100"


async def test_ctrl_z_never_brings_another_text_into_a_page(opened, registry, tmp_path):
    root = write(tmp_path / "vault", {"Plan.md": "plan", "Other.md": "other"})
    await registry.dispatch("desktop.add_folder", {"path": str(root)})
    async with opened() as user:
        pane = await open_page(user, "Plan")
        await user.push("Edit…")
        await user.push("Allow editing")
        assert (pane.editor.text(), pane.editor.document().isUndoAvailable()) == ("plan", False)
        await open_page(user, "Other")
        assert (pane.editor.text(), pane.editor.document().isUndoAvailable()) == ("other", False)


async def test_typing_starts_below_the_front_matter_and_goes_on_after_a_lock(opened, registry, tmp_path, store_key):
    await editable(registry, root := tmp_path / "vault", {"Plan.md": "---\nk: v\n---\nend"})
    async with opened() as user:
        await user.find("Plan")
        await user.press("Ctrl+Shift+O")
        await user.type("one ")
        await user.press("Ctrl+L")
        await until(lambda: user.bench is None)
        await user.rest()
        await user.unlock(store_key.recovery_key)
        await until(pages(user).pane.editor.hasFocus)
        await user.type("two ")
    assert (root / "Plan.md").read_text() == "---\nk: v\n---\none two end"
