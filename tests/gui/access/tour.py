"""Visits every page, tab, panel and dialog. It finds them by commands and buttons, so it visits new ones too."""

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QAbstractButton, QDialog, QFileDialog, QMenu
from shiboken6 import isValid

from khive_desktop import Identity
from khive_desktop.gui.api.pages import BLANK
from khive_desktop.gui.features.attachments.section import AttachmentsSection
from khive_desktop.gui.features.inbox.proposals.dialogs import SwapDialog
from khive_desktop.gui.features.pages.dialogs import AllowEditingDialog, ExportPageDialog
from khive_desktop.gui.features.sources.folders.panel import FoldersPanel
from khive_desktop.gui.features.store.locking.unsaved import UnsavedDialog
from khive_desktop.gui.kit.drafts import Draft
from khive_desktop.gui.kit.widgets import Segments
from khive_desktop.gui.shell.mishap import MishapDialog
from khive_desktop.model.steps import Origin
from tests.gui.features.inbox.health.test_pane import choose_rule
from tests.repositories import Repository, entity
from tests.waiting import until
from tests.zotero_folder import Zotero

#: A screen of 1280 x 720, less a desktop's panel and a title bar.
ROOM = QSize(1280, 648)

_MEMORIES = (
    ("scout", "The user is writing chapter 2, on the Analytical Engine", "episodic", 0.9),
    ("scout", "Note G holds the first published algorithm, for Bernoulli numbers", "semantic", 0.8),
    ("scribe", "Prefers primary sources, and wants page numbers in every citation", "semantic", 0.7),
    ("scribe", "The library's scan of Menabrea's sketch lacks page 12", "episodic", 0.04),
)
_TASKS = (
    {"title": "Check who wrote Note G", "priority": "p0", "status": "active", "due": "2030-01-15"},
    {"title": "Read Menabrea's sketch of the engine", "priority": "p1", "status": "next"},
    {"title": "Ask the archive for the 1843 letters", "status": "waiting", "assignee": "the archive"},
    {"title": "Draft the section on punched cards", "due": "2030-02-01"},
)


async def fill(user, folder):
    """Something for every pane to show."""
    session = user.bench.session
    await session.do("desktop.add_sample")
    ada = await user.record("Ada Lovelace")
    for agent, content, memory_type, salience in _MEMORIES:
        params = {"content": content, "memory_type": memory_type, "salience": salience, "source_id": ada.id}
        identity = Identity(actor_id=agent, origin=Origin.AGENT)
        await session.registry.dispatch_with_identity("memory.remember", params, identity)
    for task in _TASKS:
        await session.do("gtd.assign", context_entity_id=ada.id, **task)
    await session.do("comm.send", to="scout", subject="Note G", content="Which edition did you quote?")
    await session.do("stream.append", stream="reading", record={"read": "Note G", "pages": 9})
    (letter := folder / "letter-1843.txt").write_text(
        "Dear Babbage,\n\nI want to put in something about Bernoulli's numbers."
    )
    await session.do("desktop.attach_files", id=ada.id, paths=[str(letter)])
    await session.do("delete", id=(await session.do("create", kind="concept", name="A false start"))["id"])
    await session.do("desktop.name_view", name="Chapter 2")
    await user.rest()


def _title(button):
    return button.accessibleName() or button.text()


class Tour:
    """`look` is awaited with a name and a window, at each stop."""

    def __init__(self, user, folder, look):
        self.user, self._folder, self._look = user, folder, look
        self.seen, self._pushed = set(), set()

    async def start_pages(self):
        pages = self.user.opener.pages
        for page in map(pages.widget, range(pages.count())):
            pages.setCurrentWidget(page)
            await self._stop(type(page).__name__)

    async def tabs(self):
        user, bench = self.user, self.user.bench
        for tab in bench.places.tabs:
            tab.open()
            await user.rest()
            if tab.title == "Query":
                await user.fill(tab.pane.editor, "MATCH (a:person)-[e]-(b) RETURN a.name, e.relation, b.name ")
                await user.press("Ctrl+Return")
            elif tab.title == "Duplicates":
                await until(lambda pane=tab.pane: pane.listing.model.items)
            await self._explore(f"{tab.title} tab", tab.pane)
        user.tab("Map").open()
        await self._explore("History", await user.open_history())
        await user.press("Ctrl+H")

    async def halves(self):
        """Each tab at its narrowest: beside another place, with the inspector where it leaves room for that."""
        places = self.user.bench.places
        for tab in places.tabs[1:]:
            places.show_tabs([places.tabs[0], tab], tab)
            await self._stop(f"{tab.title} beside the Map")
        places.show_tabs(places.tabs[:1], places.tabs[0])

    async def selections(self):
        """Each kind of selection has its own page of the inspector, and its own commands."""
        user = self.user
        user.tab("Map").open()
        graph, ada = user.view.graph, user.seq("Ada Lovelace")
        for name, seqs in {
            "an entity": [ada],
            "an edge": graph.edges.seq[:1],
            "a note": graph.nodes.seq[graph.nodes.is_note][:1],
            "two entities": [ada, user.seq("Charles Babbage")],
        }.items():
            user.view.select(seqs)
            await self._stop(f"{name} selected")
            for command in user.window.commands.commands:
                is_asking = command.title.endswith("…") or command.menu == "Help"
                if is_asking and command.id != "store.new" and command.enabled() and self._is_new(command.id):
                    user.window.run(command)
                    await self._follow(user.window)
                    user.tab("Map").open()

    async def dialogs_for_files(self):
        """Those that open only once a file has been chosen."""
        user, bench, folder = self.user, self.user.bench, self._folder
        (table := folder / "people.csv").write_text("name,kind,born\nMary Somerville,person,1780\n")
        bench.requests.import_files.emit([table])
        await self._follow(user.window)
        user.view.select([user.seq("Ada Lovelace")])
        await user.rest()
        bench.findChild(AttachmentsSection).rows.list.setFocus()
        await user.press("Home", "Return")
        await self._follow(user.window)
        (notes := folder / "notes").mkdir()
        (notes / "Engines.md").write_text("See [[Looms]].")
        bench.requests.import_files.emit([notes])
        await self._follow(user.window)
        zotero = Zotero(folder / "Zotero")
        zotero.stored(zotero.item("Sketch of the engine", "Menabrea, Luigi"), "not downloaded.pdf", None)
        bench.requests.import_files.emit([zotero.folder])
        await self._follow(user.window)
        (repository := Repository(folder / "thesis")).publish([entity(1, "Jacquard loom")])
        await user.menu("File", "Graph in a git repository")
        await user.type(repository.path)
        await user.press("Return")
        self.seen.discard("Graph in a git repository")
        await self._follow(user.window)

    async def rare_dialogs(self):
        """Those that only a context menu, a finding or a mishap opens. It follows `dialogs_for_files`."""
        user, bench = self.user, self.user.bench
        await user.do("desktop.add_folder", path=str(self._folder / "notes"))
        folders = bench.findChild(FoldersPanel).list
        await until(folders.count)
        for title in ("Report…", "Remove…"):
            await user.click_row(folders, 0)
            await user.choose(title)
            await self._follow(user.window)
        typed = Draft(home="elsewhere", within="A page", field="Markdown", text="Half a thought")
        for dialog in (
            MishapDialog(user.window),
            SwapDialog(bench, bench.session, "Ada", print),
            AllowEditingDialog(bench, bench.session, BLANK._replace(root=str(self._folder / "notes"))),
            ExportPageDialog(bench, bench.session, BLANK, "Engines"),
            UnsavedDialog(bench, bench, [typed], bench.views.save),
        ):
            dialog.open()
            await self._follow(user.window)
        await user.do("create", kind="concept", name="Tides (draft)")
        health = await user.open_tab("Health")
        await choose_rule(user, health, "Untidy names")
        await user.push("Turn on")
        await until(health.page.decisions.accept.isVisible)
        await self._explore("Health tab, with a fix", health)

    def _is_new(self, key):
        is_new = key not in self._pushed
        self._pushed.add(key)
        return is_new

    async def _stop(self, name):
        await self.user.rest()
        self.seen.add(name)
        await self._look(name, self.user.front)

    async def _explore(self, name, pane):
        """Each of its pages, and what their buttons open."""
        pages = [each for segments in pane.findChildren(Segments) if segments.isVisible() for each in segments.buttons]
        window = pane.window()
        for page in pages or [None]:
            if page:
                page.setChecked(True)
            await self._stop(f"{name}, {page.text()}" if page else name)
            # Some buttons close their dialog.
            for button in filter(isValid, pane.findChildren(QAbstractButton)):
                is_asking = button.isVisible() and button.isEnabled() and _title(button).endswith("…")
                is_last_word = button is getattr(pane, "submit_button", None)
                if is_asking and not is_last_word and self._is_new((name, _title(button))):
                    button.click()
                    await self._follow(window)

    async def _follow(self, origin):
        """Looks at what has opened over `origin`, if anything has, and closes it."""
        await self.user.rest()
        opened = self.user.front
        if isinstance(opened, QMenu):
            opened.close()
        elif opened is not origin and isinstance(opened, QDialog):
            # The desktop has its own file dialog, or else Qt has.
            if not isinstance(opened, QFileDialog) and (name := opened.windowTitle()) not in self.seen:
                self.seen.add(name)
                await self._explore(name, opened)
            if isValid(opened):
                opened.reject()
        await self.user.rest()
