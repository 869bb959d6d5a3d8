"""The editor's keys and offers, and what the preview draws."""

import re

from PySide6.QtCore import QPoint
from PySide6.QtGui import QColor, QGuiApplication, QImage, QTextCursor

from tests.folders.vault import write
from tests.gui.features.pages.test_files import editable, open_page
from tests.gui.features.pages.test_pages import click_words, pages
from tests.waiting import until

# A text with ‹ and › round what is selected, or ‸ at the cursor; the keys; and the text after them.
KEYS = [
    ("- a‸", "Return", "- a\n- ‸"),
    ("> * [x] a‸b", "Return", "> * [x] a\n> * [ ] ‸b"),
    ("1. a‸\n   more\n2. b\n9. c", "Return", "1. a\n2. ‸\n   more\n3. b\n9. c"),
    ("- a\n  - ‸", "Return", "- a\n- ‸"),
    ("- a\n- ‸", "Return", "- a\n‸"),
    ("> a\n> ‸", "Return", "> a\n‸"),
    ("- a‸", "Shift+Return", "- a\n  ‸"),
    ("```\n  - a‸", "Return", "```\n  - a\n    ‸"),
    ("- a\n- b‸", "Tab", "- a\n\t- b‸"),
    ("1. a\n2. b‸", "Tab", "1. a\n\t1. b‸"),
    ("- a\n  - b\n    - c‸", "Shift+Backtab", "- a\n  - b\n  - c‸"),
    ("🧠 ‹a ›b", "Ctrl+B", "🧠 **‹a›** b"),
    ("wo‸rd", "Ctrl+B Ctrl+I Ctrl+B", "*‹word›*"),
    ("**a‸**", "Ctrl+B", "**a**‸"),
    ("‹a›", "Ctrl+Shift+K", "[a](‸)"),
    ("a‸", "Ctrl+Return Ctrl+Return", "- [x] a‸"),
    ("‹a›", "Ctrl+V", "[a](https://example.com/)‸"),
    ("1. a‸\n2. b", "Return Ctrl+Z", "1. a‸\n2. b"),
]


def set_scene(editor, marked):
    editor.setPlainText(marked)
    marks = [editor.document().find(sign) for sign in "‸‹›"]
    marks = [mark for mark in marks if not mark.isNull()]
    for mark in marks:
        mark.removeSelectedText()
    cursor = QTextCursor(marks[0])
    cursor.setPosition(marks[-1].position(), QTextCursor.MoveMode.KeepAnchor)
    editor.setTextCursor(cursor)
    editor.document().clearUndoRedoStacks()


def scene_of(editor):
    cursor, text = editor.textCursor(), editor.text().encode("utf-16-le")
    start, end = 2 * cursor.selectionStart(), 2 * cursor.selectionEnd()
    before, within, after = (part.decode("utf-16-le") for part in (text[:start], text[start:end], text[end:]))
    return f"{before}‹{within}›{after}" if within else f"{before}‸{after}"


async def test_the_usual_keys(opened):
    QGuiApplication.clipboard().setText("https://example.com/")
    async with opened() as user:
        pane = pages(user).pane
        await user.press("Ctrl+N", "Tab")
        found = []
        for before, keys, _ in KEYS:
            set_scene(pane.editor, before)
            await user.press(*keys.split())
            found.append((before, keys, scene_of(pane.editor)))
        assert found == KEYS
        set_scene(pane.editor, "‹a›")
        await user.type("[[")
        assert scene_of(pane.editor) == "[[‹a›]]"
        await user.press("Ctrl+E")
        assert not pane.editor.isVisible()
        await user.press("Ctrl+E")
        assert pane.editor.hasFocus()
    QGuiApplication.clipboard().clear()


async def test_links_headings_tags_and_papers_are_offered_and_the_page_exports(opened, registry, tmp_path):
    bib = """@article{ba16, title={Layer Normalization}, author={Ba, Jimmy and Hinton, Geoffrey}, year=2016}
        @article{other, title={On Vaswani}, author={Roe, Ann}, year=2019}"""
    await registry.dispatch("desktop.import", {"paths": [str(write(tmp_path, {"l.bib": bib}) / "l.bib")]})
    said = {"authors": "Ashish Vaswani; Noam Shazeer; Niki Parmar", "year": 2017}
    await registry.dispatch("create", {"name": "Attention", "kind": "paper", "properties": said})
    files = {"Plan.md": "", "a/Tides.md": "#sea/north\n# High water", "b/Tides.md": ""}
    await editable(registry, tmp_path / "vault", files)
    async with opened() as user:
        pane = await open_page(user, "Plan")
        for typed in ("[[Tides#hi", " #nor", "@vasw", " [see @hinton 2016 lay", " [[tid"):
            await user.type(typed)
            await until(pane.editor.offers.isVisible)
            await user.press("Return")
        assert re.fullmatch(
            r"\[\[Tides#High water]] #sea/north \[@vaswani2017] \[see @ba16] \[\[[ab]/Tides]]", pane.editor.text()
        )
        await user.press("Ctrl+S")
        assert {("Plan", "links to", name) for name in ("Attention", "Layer Normalization")} <= user.edges()
        await user.push("More for this page")
        await user.choose("Export page")
        await user.push("Export…")
        await user.pick_files(tmp_path / "out.html")
        assert "2 references" in user.bench.session.message
    text = re.sub("<[^>]*>", "", (tmp_path / "out.html").read_text())
    assert ("(Vaswani et al. 2017) (see Ba and Hinton 2016)" in text, "Roe" in text) == (True, False)


async def test_pictures_are_drawn_and_parts_fold(opened, registry, tmp_path):
    text = """# One
$x^2$ $\\ce{x}$ ![[in.png|40]] ![](../out.png) ![](https://example.com/a.png) <img src="art/in.png" width=50>

> [!warning]- Careful
> hidden

## Two
- parent
  - child
# Three
```python
def f(): pass
```"""
    root = write(tmp_path / "vault", {"Plan.md": text, "art/x": ""})
    picture = QImage(100, 50, QImage.Format.Format_RGB32)
    picture.fill(QColor("red"))
    for path in (root / "art/in.png", tmp_path / "out.png"):
        picture.save(str(path))
    await registry.dispatch("desktop.add_folder", {"path": str(root)})
    async with opened() as user:
        pane = await open_page(user, "Plan")
        view = pane.preview

        def words():
            return view.toPlainText().replace("\ufffc", "▣").split()

        async def click_arrow(line, left):
            cursor = view.document().find(line)
            cursor.setPosition(cursor.selectionStart())
            await user.click(view.viewport(), view.cursorRect(cursor).center() - QPoint(left, 0))

        assert words()[:10] == ["One", "▣", "\\ce{x}", "▣", "image", "image", "▣", "▣", "Careful", "Two"]
        assert re.findall(r'width="(\d+)" height="(\d+)"', view.toHtml())[1:3] == [("40", "20"), ("50", "25")]
        colours = {view.document().find(word).charFormat().foreground().color().name() for word in ("def", "():")}
        assert len(colours) == 2
        await click_words(user, view, "Careful")
        await click_arrow("parent", 24)
        assert ("hidden" in words(), "child" in words()) == (True, False)
        await click_arrow("One", 8)
        assert words()[:2] == ["One", "Three"]
        await user.press("Ctrl+F")
        await user.type("child")
        assert pane.find_bar.count.text() == "1 of 1"
        await user.push("More for this page")
        await user.choose("Fold all")
        assert words() == ["One", "Three"]

        await user.press("Ctrl+N", "Tab")
        QGuiApplication.clipboard().setImage(picture)
        await user.press("Ctrl+V", "Ctrl+S")
        await until(lambda: words() == ["▣"])
        assert (pane.editor.text().startswith("![[Pasted image"), len([*tmp_path.rglob("*.png")])) == (True, 2)
    QGuiApplication.clipboard().clear()
