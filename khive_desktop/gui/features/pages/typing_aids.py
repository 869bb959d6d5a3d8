"""What a key does to Markdown. Each is one edit, which Ctrl+Z takes back whole."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from PySide6.QtGui import QTextBlock, QTextCursor

from khive_desktop.gui.kit.completing import units

#: What starts a line: quotation marks and indentation, then a list's mark and a task's box.
LEAD = re.compile(r"(?P<margin>(?:[ \t]*> ?)*[ \t]*)(?:(?P<mark>[-*+]|\d{1,9}[.)]) +(?P<box>\[.\] )?)?")

_KEEP = QTextCursor.MoveMode.KeepAnchor


@contextmanager
def _one_edit(cursor: QTextCursor) -> Iterator[None]:
    cursor.beginEditBlock()
    try:
        yield
    finally:
        cursor.endEditBlock()


def lead_of(line: str) -> re.Match[str]:
    found = LEAD.match(line)
    assert found is not None
    return found


def before_cursor(cursor: QTextCursor) -> str:
    """On its line."""
    start = QTextCursor(cursor)
    start.clearSelection()
    start.movePosition(QTextCursor.MoveOperation.StartOfBlock, _KEEP)
    return start.selectedText()


def after_cursor(cursor: QTextCursor) -> str:
    return cursor.block().text()[len(before_cursor(cursor)) :]


def _replace(block: QTextBlock, span: tuple[int, int], text: str) -> None:
    line = block.text()
    cursor = QTextCursor(block)
    cursor.setPosition(block.position() + units(line[: span[0]]))
    cursor.setPosition(block.position() + units(line[: span[1]]), _KEEP)
    cursor.insertText(text)


def _selected_lines(cursor: QTextCursor) -> list[QTextBlock]:
    """Not one that the selection only reaches the start of."""
    document = cursor.document()
    first = document.findBlock(cursor.selectionStart()).blockNumber()
    last = document.findBlock(max(cursor.selectionEnd() - 1, cursor.selectionStart())).blockNumber()
    return [document.findBlockByNumber(number) for number in range(first, last + 1)]


def _each_line(cursor: QTextCursor, change: Callable[[QTextBlock], None]) -> None:
    with _one_edit(cursor):
        for block in _selected_lines(cursor):
            change(block)


def break_line(cursor: QTextCursor, *, as_item: bool) -> None:
    """The next line is in the same list or quotation. On an empty item, that ends, a level at a time."""
    lead = lead_of(before_cursor(cursor))
    margin, mark = lead["margin"], lead["mark"] or ""
    is_empty = cursor.block().text() == lead[0] and not cursor.hasSelection()
    with _one_edit(cursor):
        if not as_item:
            cursor.insertText("\n" + margin + " " * (len(mark) + 1) * bool(mark))
        elif is_empty and mark and _indentation(margin):
            outdent(cursor)
        elif is_empty and mark:
            _replace(cursor.block(), (len(margin), lead.end()), "")
        elif is_empty and ">" in margin:
            _replace(cursor.block(), (margin.rindex(">"), lead.end()), "")
        elif mark:
            following = f"{int(mark[:-1]) + 1}{mark[-1]}" if mark[0].isdigit() else mark
            cursor.insertText(f"\n{margin}{following} {'[ ] ' * bool(lead['box'])}")
            _renumber_after(cursor.block())
        else:
            cursor.insertText("\n" + margin)


def _renumber_after(item: QTextBlock) -> None:
    """Only the numbers that counted on from the item before, which now has this one after it."""
    lead = lead_of(item.text())
    number = lead["mark"][:-1]
    block = item.next()
    while number.isdigit() and block.isValid():
        later = lead_of(block.text())
        if later["margin"] == lead["margin"] and (later["mark"] or "")[:-1] == number:
            number = str(int(number) + 1)
            _replace(block, (later.start("mark"), later.end("mark") - 1), number)
        elif len(later["margin"]) <= len(lead["margin"]):
            return
        block = block.next()


def _indentation(margin: str) -> str:
    """That which follows any marks of a quotation."""
    return re.sub(r"^.*> ?", "", margin)


def _unit(cursor: QTextCursor) -> str:
    """The page's own step of indentation, or else Obsidian's."""
    found = re.search("\u2029( {2,4}|\t)(?:[-*+]|\\d+[.)]) ", cursor.document().toRawText())
    return found[1] if found else "\t"


def indent(cursor: QTextCursor) -> None:
    unit = _unit(cursor)

    def change(block: QTextBlock) -> None:
        lead = lead_of(block.text())
        above = lead_of(block.previous().text())
        # A list is nested only if it starts at 1.
        if (lead["mark"] or "-")[0].isdigit() and above["margin"] == lead["margin"]:
            _replace(block, (lead.start("mark"), lead.end("mark") - 1), "1")
        _replace(block, (lead.end("margin"),) * 2, unit)

    _each_line(cursor, change)


def outdent(cursor: QTextCursor) -> None:
    unit = _unit(cursor)

    def change(block: QTextBlock) -> None:
        margin = lead_of(block.text())["margin"]
        if found := re.search(f"(?:{unit}|\t| {{1,4}})$", _indentation(margin)):
            size = len(unit) if found[0].endswith(unit) else len(found[0])
            _replace(block, (len(margin) - size, len(margin)), "")

    _each_line(cursor, change)


def toggle_task(cursor: QTextCursor) -> None:
    """A line becomes a task, and a task is ticked or cleared."""

    def change(block: QTextBlock) -> None:
        lead = lead_of(block.text())
        if lead["box"]:
            _replace(block, (lead.start("box") + 1, lead.start("box") + 2), "x" if lead["box"] == "[ ] " else " ")
        else:
            _replace(block, (lead.end(), lead.end()), "[ ] " if lead["mark"] else "- [ ] ")

    _each_line(cursor, change)


def surround(cursor: QTextCursor, start: str, end: str) -> None:
    """What was selected stays so. Spaces at its ends stay outside, where Markdown wants them."""
    words = cursor.selectedText()
    first = cursor.selectionStart() + units(words) - units(words.lstrip()) * bool(words.strip())
    last = first + units(words.strip())
    with _one_edit(cursor):
        for place, text in ((last, end), (first, start)):
            cursor.setPosition(place)
            cursor.insertText(text)
    cursor.setPosition(first + units(start))
    cursor.setPosition(last + units(start), _KEEP)


def toggle_emphasis(cursor: QTextCursor, stars: int) -> None:
    """Of the selection, or the word at the cursor. Between two stars and two more, one is not italic."""
    if not cursor.hasSelection():
        if re.match(rf"\*{{{stars}}}(?!\*)", after_cursor(cursor)) and re.search(r"[^\s*]$", before_cursor(cursor)):
            cursor.setPosition(cursor.position() + stars)
            return
        if re.search(r"\w$", before_cursor(cursor)) or re.match(r"\w", after_cursor(cursor)):
            cursor.select(QTextCursor.SelectionType.WordUnderCursor)
    words = cursor.selectedText()
    first = cursor.selectionStart() + len(words) - len(words.lstrip("*"))
    last = max(cursor.selectionEnd() - len(words) + len(words.rstrip("*")), first)
    at = cursor.document().characterAt
    held = next((count for count in range(3) if not at(first - count - 1) == at(last + count) == "*"), 3)
    if held not in (stars, 3):
        surround(cursor, "*" * stars, "*" * stars)
        return
    with _one_edit(cursor):
        for place in (last, first - stars):
            cursor.setPosition(place)
            cursor.setPosition(place + stars, _KEEP)
            cursor.removeSelectedText()
    cursor.setPosition(first - stars)
    cursor.setPosition(last - stars, _KEEP)


def make_link(cursor: QTextCursor) -> None:
    """The cursor waits where the address goes, or the words if there are none."""
    has_words = cursor.hasSelection()
    surround(cursor, "[", "]()")
    cursor.setPosition(cursor.selectionEnd() + 2 * has_words)


def insert_paragraph(cursor: QTextCursor, text: str) -> None:
    """Below the cursor's line, with blank lines round it."""
    cursor.clearSelection()
    cursor.movePosition(QTextCursor.MoveOperation.EndOfBlock)
    block = cursor.block()
    above = "\n\n" if block.text().strip() else "\n" * bool(block.previous().text().strip())
    cursor.insertText(f"{above}{text.strip()}\n" + "\n" * (not block.next().isValid()))
