"""Runs every command of the window, typing the marker into each field that it shows, and then into each tab."""

import asyncio
import os
import re
import sys
from itertools import count
from pathlib import Path

from PySide6.QtWidgets import QDialog, QFileDialog, QLineEdit, QPlainTextEdit

from benchmarks.pdf_files import write_pdf
from khive_desktop.gui.app import application
from khive_desktop.gui.features.meaning.model_dialog import ModelDialog
from khive_desktop.gui.platform.loop import WindowLoop
from khive_desktop.gui.state.filters import Filters
from khive_desktop.store import file, keys
from khive_desktop.store.tables import ENTITIES
from tests.gui.user import User, launched
from tests.repositories import Repository
from tests.stress.tracing import MARKER
from tests.waiting import until

keys._ARGON2_PASSES, keys._ARGON2_KIB = 1, 64
STORE, TABLE, VAULT = Path.home() / "graph.khive", Path(f"{MARKER}.csv").absolute(), Path("vault").absolute()
# These leave the store, and so come last, each followed by opening it again.
_LEAVING = ("store.", "backups.restore")
# These take no text and write no file but the settings. They are slow, so only `make stress` runs them.
_LOOKING = re.compile(r"canvas\.(?!export|add_).*|theme\..*|store\.(new|open|read|recent.*|close|lock)")
_numbers = count()


class Tourist(User):
    async def rest(self):
        """A dialog is busy for as long as it waits for a file to be chosen."""
        resting = asyncio.ensure_future(super().rest())
        await until(lambda: resting.done() or isinstance(self.front, QFileDialog), 600)
        if not resting.cancel():
            resting.result()


class Tour:
    def __init__(self, user):
        # The second starts another program.
        self.user, self.used = user, {"quit", "page.open_file"}

    @property
    def unused(self):
        unused = (each for each in self.user.window.commands.commands if each.id not in self.used)
        return [each for each in unused if "WHOLE_TOUR" in os.environ or not _LOOKING.fullmatch(each.id)]

    async def set_the_scene(self):
        user = self.user
        await user.do("desktop.import", paths=[str(TABLE)])
        await user.do("desktop.add_folder", path=str(VAULT))
        await user.do("create", kind="document", items=[{"name": f"On {MARKER}", "properties": {"doi": "10.1/z"}}] * 2)
        await user.do("memory.remember", content=MARKER)
        changeset = {"kind": "add_entity", "entity": {"kind": "concept", "name": f"{MARKER} proposed"}}
        await user.do("propose", title=MARKER, description=MARKER, changeset=changeset)
        # Before another command hides the inspector.
        await self.select(slice(1))
        await self.run(user.bench.commands.find("suggested.here"))

    async def run(self, command):
        self.used.add(command.id)
        print(command.id, flush=True)
        self.user.window.run(command)
        await self.user.rest()
        await self.answer()

    async def answer(self):
        """Goes through with each dialog once, and closes it if it stays."""
        user, answered = self.user, []
        while (front := user.front) is not user.window:
            if front in answered or not isinstance(front, QDialog):
                front.close()
            elif isinstance(front, QFileDialog):
                await user.pick_files(self._file_for(front))
            elif isinstance(front, ModelDialog):
                await user.push("Use a folder…")
                await user.pick_files(sys.argv[1])
            else:
                await self.fill(front)
                await user.press("Ctrl+Return")
            answered.append(front)
            await user.rest()

    def _file_for(self, dialog):
        if dialog.fileMode() == QFileDialog.FileMode.Directory:
            return VAULT
        if dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave:
            return Path(f"{MARKER} {next(_numbers)}").absolute()
        return STORE if file.SUFFIX in "".join(dialog.nameFilters()) else TABLE

    async def fill(self, parent, *keys):
        for field in (*parent.findChildren(QLineEdit), *parent.findChildren(QPlainTextEdit)):
            if field.isVisible() and field.isEnabled() and not field.isReadOnly():
                is_place = "folder" in field.accessibleName().lower()
                field.setFocus()
                field.selectAll()
                await self.user.type(str(VAULT) if is_place else MARKER)
                await self.user.press(*keys)

    async def select(self, nodes):
        self.user.view.select(self.user.view.graph.nodes.seq[nodes].tolist())
        await self.user.rest()

    async def use_the_commands(self):
        for nodes in (slice(1), slice(2), slice(-1, None)):
            for command in self.unused:
                if not command.id.startswith(_LEAVING):
                    await self.select(nodes)
                    if command.enabled():
                        await self.run(command)

    async def type_in_the_tabs(self):
        user = self.user
        for tab in user.bench.places.tabs:
            tab.open()
            await user.rest()
            await self.fill(user.pane, "Return")
            await self.answer()
        await user.fill((await user.open_tab("Query")).editor, f'MATCH (a) WHERE a.name CONTAINS "{MARKER}" RETURN a')
        await user.press("Ctrl+Return")
        await self.use_the_commands()
        await user.open_tab("Table")
        await user.push("Add a filter")
        await user.type("concept")
        await user.press("Return")
        await self.use_the_commands()
        user.tab("Map").open()
        await self.select(slice(1))
        await self.fill(user.inspector)

    async def outdate_the_measures(self):
        """For the commands that need stale measures, or a community."""
        user = self.user
        user.view.set_filters(Filters())
        user.bench.session.measures.take(["degree"])
        await user.rest()
        first, *others = [await user.do("create", kind="concept", name=f"{MARKER} {letter}") for letter in "abc"]
        for other in others:
            await user.do("link", source_id=first["id"], target_id=other["id"], relation="links_to")
        await self.use_the_commands()
        user.bench.session.measures.take(["community"])
        await user.rest()
        for command in self.unused:
            if command.id.startswith("community."):
                await self.select(user.view.places.community >= 0)
                await self.run(command)

    async def read(self):
        """For the commands that need a page in sight, a PDF, a filter or certain duplicates."""
        user = self.user
        user.view.set_filters(Filters())
        twin = {"name": f"A paper on {MARKER}", "properties": {"doi": "10.1000/y", "year": 2020, "authors": MARKER}}
        paper = (await user.do("create", kind="paper", **twin))["id"]
        await user.do("create", kind="paper", **twin)
        await user.do("desktop.attach_files", id=paper, paths=[str(write_pdf(VAULT.with_name("paper.pdf"), [MARKER]))])
        await user.do("desktop.save_page", id=paper, text=f"# {MARKER}")
        (VAULT / "Later.md").write_text(f"# {MARKER}\n$x^2$")
        await until(lambda: "Later" in user.names())
        seq = await user.bench.session.read(lambda reader: reader.find(paper, [ENTITIES]).seq)
        await self.run(user.bench.commands.find("duplicates.scan"))
        scenes = {"page.": (user.seq("Later"), "Pages"), "pdf.": (seq, "Map"), "duplicates.": (seq, "Duplicates")}
        for start, (selected, tab) in scenes.items():
            for command in [each for each in self.unused if each.id.startswith(start)]:
                user.view.select([selected])
                await user.open_tab(tab)
                if command.enabled():
                    await self.run(command)
        user.view.set_filters(hidden_kinds=["concept"])
        await self.use_the_commands()

    async def leave_in_every_way(self):
        """The first time with unsaved typing in the tabs and in a dialog."""
        user = self.user
        await user.menu("Edit", "New entity")
        await user.type(MARKER)
        user.opener.holder.lock_soon()
        await user.rest()
        await user.unlock(MARKER)
        while waiting := [each for each in self.unused if each.id.startswith(_LEAVING)]:
            await self.answer()
            await self.run(next((each for each in waiting if each.id == "store.unsaved"), waiting[0]))
            if user.sees("recovery key") and not user.sees("Unlock"):
                await user.push("I have saved the recovery key")
                await user.push("Open the store")
            if not user.bench:
                user.opener.start(STORE)
                await user.rest()
                await user.unlock(MARKER)
            assert user.bench


async def main():
    TABLE.write_text(f"source,target\n{MARKER},{MARKER.upper()} too\n{MARKER} twin,{MARKER}\n")
    Repository(VAULT).commit(MARKER)
    (VAULT / f"{MARKER} page.md").write_text(f"[[{MARKER}]] ![](http://127.0.0.1:9/{MARKER}.png)")
    file.create(STORE, MARKER)
    async with launched(STORE, secret=MARKER) as user:
        user.window.resize(1920, 800)
        tour = Tour(Tourist(user.window))
        await tour.set_the_scene()
        await tour.use_the_commands()
        await tour.type_in_the_tabs()
        await tour.outdate_the_measures()
        await tour.read()
        await tour.leave_in_every_way()
        left_out = [each.id for each in tour.unused if not _LOOKING.fullmatch(each.id)]
        assert not left_out, f"set the scene for these commands in {__file__}: {left_out}"


with asyncio.Runner(loop_factory=lambda: WindowLoop(application())) as runner:
    runner.run(main())
