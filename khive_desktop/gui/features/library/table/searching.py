"""Lists the results of a search in the table, and opens what a row of them stands for."""

from dataclasses import replace

from khive_desktop.gui.api.search import Hit
from khive_desktop.gui.api.views import OVERVIEW
from khive_desktop.gui.shell.feature import Shell
from khive_desktop.gui.state.columns import keys
from khive_desktop.gui.state.columns.found import found_in
from khive_desktop.gui.state.columns.layout import Layout, Sort
from khive_desktop.model.highlights import HIGHLIGHT
from khive_desktop.model.pdfs import PdfPlace
from khive_desktop.model.records import counted
from khive_desktop.model.substrate import Substrate

_BEST_FIRST = Sort(keys.PASSAGE)


async def seek(shell: Shell, line: str) -> None:
    """The other filters stay. The table turns to the sheet that has the best result."""
    session, view = shell.session, shell.session.view
    # A named view's own filters would hide results.
    await shell.views.open(OVERVIEW)
    view.select([])
    view.set_filters(view.filters.with_search(line))
    found = await found_in(session.columns)
    graph = view.graph
    rows = graph.nodes.locate(found.results.seqs)
    rows = rows[rows >= 0]
    passing = rows[view.passing_nodes()[rows]]
    table = view.table
    layouts = {sheet: _ranked(table.layouts.get(sheet, Layout())) for sheet in (Substrate.ENTITY, Substrate.NOTE)}
    sheet = Substrate.NOTE if graph.nodes.is_note[passing[:1]].any() else Substrate.ENTITY
    view.set_table(replace(table, sheet=sheet, layouts={**table.layouts, **layouts}))
    hidden = len(rows) - len(passing)
    session.say(counted(len(rows), "result") + (f", of which the filters hide {hidden:,}." if hidden else "."))


def _ranked(layout: Layout) -> Layout:
    """The user's own order comes back when the search is taken away."""
    return replace(layout, sorts=(_BEST_FIRST, *(sort for sort in layout.sorts if sort.key != keys.PASSAGE)))


def open_hit(shell: Shell, hit: Hit) -> None:
    """A PDF at its page, a page at the words, and anything else on the map."""
    seq = hit.node.seq
    shell.session.view.select([seq])
    if hit.in_pdf or hit.node.kind == HIGHLIGHT:
        shell.requests.open_pdf.emit(hit.in_pdf or PdfPlace(seq))
    elif shell.session.graph.has_page(seq) and shell.commands.find("page.open"):
        if not shell.search.divert(seq, hit.snippet.longest_match):
            shell.commands.run("page.open")
    else:
        shell.requests.show_record.emit(seq)


def show_on_map(shell: Shell) -> None:
    view = shell.session.view
    shell.requests.show_only.emit(view.graph.nodes.seq[view.passing_nodes()].tolist())
