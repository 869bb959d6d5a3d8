from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QContextMenuEvent, QDragEnterEvent, QDragMoveEvent, QDropEvent, QImage
from PySide6.QtWidgets import QApplication

from khive_desktop.gui.features.attachments.section import AttachmentsSection
from khive_desktop.gui.features.sources.transfer.import_dialog import ImportDialog
from khive_desktop.model.steps import Author
from tests.gui.user import LEFT, NONE


def listed(user):
    rows = user.bench.findChild(AttachmentsSection).rows.list
    return [rows.item(place).text() for place in range(rows.count())]


async def drop(user, path, widget, at=None):
    """Returns what the status bar said while the file was held there."""
    data, window = QMimeData(), user.window
    data.setUrls([QUrl.fromLocalFile(str(path))])
    at, how = widget.mapTo(window, at or widget.rect().center()), (Qt.DropAction.CopyAction, data, LEFT, NONE)
    for event in (QDragEnterEvent(QPointF(at), *how), QDragMoveEvent(QPointF(at), *how)):
        QApplication.sendEvent(window.windowHandle(), event)
    said = user.bench.session.message
    QApplication.sendEvent(window.windowHandle(), QDropEvent(QPointF(at), *how))
    await user.rest()
    return said


async def test_a_file_dropped_on_a_record_is_attached_and_one_dropped_elsewhere_is_imported(opened, tmp_path):
    files = {name: tmp_path / f"{name}.csv" for name in ("node", "inspector", "row", "elsewhere")}
    for name, path in files.items():
        path.write_text(f"name\n{name}\n")
    async with opened() as user:
        for name in ("Ada", "Charles"):
            await user.do("create", kind="person", name=name)
        assert await drop(user, files["node"], user.map.mouse_target, user.spot("Ada")) == "Drop to attach to “Ada”"
        await drop(user, files["inspector"], user.inspector.page.text.edit)
        assert (listed(user), (await user.record("Ada")).description) == (["node.csv", "inspector.csv"], None)
        grid = (await user.open_tab("Table")).grid
        await drop(user, files["row"], grid.viewport(), grid.visualRect(grid.model().index(1, 0)).center())
        assert (user.inspector.record.name, listed(user)) == ("Charles", ["row.csv"])
        await drop(user, files["elsewhere"], grid.viewport())
        assert isinstance(user.front, ImportDialog)


async def test_a_file_is_attached_previewed_saved_renamed_and_removed(opened, tmp_path):
    (letter := tmp_path / "letter.txt").write_text("<b>Dear Charles</b>")
    picture = QImage(40, 30, QImage.Format.Format_RGB32)
    picture.fill(0), picture.save(str(tmp_path / "plan.png"))
    async with opened() as user:
        await user.do("create", kind="person", name="Ada")
        await user.click_node("Ada")
        await user.push("Attach a file…")
        await user.pick_files(letter, tmp_path / "plan.png")
        rows = user.bench.findChild(AttachmentsSection).rows.list
        await user.click_row(rows, 1)
        assert (user.front.picture.pixmap().width(), user.sees("40 × 30 pixels")) == (40, True)
        await user.press("Escape")
        await user.click_row(rows, 0)
        assert (user.front.text.toPlainText(), user.sees("is not encrypted")) == ("<b>Dear Charles</b>", True)
        await user.push("Save as…")
        await user.pick_files(tmp_path / "copy.txt")
        assert (tmp_path / "copy.txt").read_bytes() == letter.read_bytes()
        assert user.sees("This copy is not encrypted")

        rows.setFocus()
        await user.press("F2")
        await user.type("plan.png")
        await user.press("Return")
        assert user.sees("Another attachment is called “plan.png”")
        await user.fill(user.front.line, "reply.txt")
        await user.press("Return")
        assert listed(user) == ["reply.txt", "plan.png"]
        await user.press("Delete")
        assert (listed(user), user.names()) == (["plan.png"], ["Ada"])
        at = rows.visualItemRect(rows.item(0)).center()
        QApplication.sendEvent(
            rows.viewport(), QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, rows.mapToGlobal(at))
        )
        await user.choose("Remove")
        assert listed(user) == []
        await user.press("Ctrl+Z", "Ctrl+Z")
        assert listed(user) == ["reply.txt", "plan.png"]

        await user.do("blob.put", bytes="AAAA")
        await user.bench.session.store.write(Author("test"), lambda tx: tx.db.execute("UPDATE blobs SET put_at = 0"))
        await user.menu("File", "Remove unused files…")
        assert user.sees("Would remove 1 unused file (3 bytes)")
        await user.push("Remove")
        assert user.sees("Removed 1 unused file")
