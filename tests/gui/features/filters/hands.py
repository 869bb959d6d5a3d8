"""Working the filters as a person would."""

from PySide6.QtCore import QPoint

from khive_desktop.gui.features.filters.option_list import HIDE_COLUMN, WORDS_COLUMN, Option
from tests.gui.user import NONE


def chips(user):
    return [chip.body.text() for chip in user.filters.chips]


def offered(user, facet):
    """The values that the open list shows of a facet, each with what stands in place of its count."""
    rows = user.front.options.rows
    return {row.value: item.text(1) for row, item in rows.items() if isinstance(row, Option) and row.facet == facet}


async def click_option(user, meaning, column=WORDS_COLUMN, modifiers=NONE):
    options = user.front.options
    item = options.rows[meaning]
    options.scrollToItem(item)
    at = QPoint(options.columnViewportPosition(column) + 10, options.visualItemRect(item).center().y())
    await user.click(options.viewport(), at, modifiers)


async def keep_only(user, facet, value):
    await user.push("Add a filter")
    await click_option(user, Option(facet, value))


async def leave_out(user, facet, value):
    await user.push("Add a filter")
    await click_option(user, Option(facet, value), HIDE_COLUMN)
