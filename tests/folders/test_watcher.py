"""Real files, changed while a real observer listens."""

import errno
import os
import shutil
import sys
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import platformdirs
import pytest
from watchdog.observers.api import BaseObserver

from khive_desktop import KhiveError, open_store
from khive_desktop.folders.events import Listener
from khive_desktop.folders.watcher import Pace
from khive_desktop.folders.watchers import Watchers
from khive_desktop.store import journal
from tests.folders.vault import Picture, snapshot, write
from tests.waiting import until

# With these nothing but an event can start a comparison.
EVENTS_ONLY = Pace(quiet=0.02, glance=600, rescan=600)


class Watching:
    def __init__(self, registry, root):
        self.registry, self.root, self.store = registry, root, registry.runtime.store

    @asynccontextmanager
    async def __call__(self, files=None, pace=EVENTS_ONLY):
        if files:
            added = await self.registry.dispatch("desktop.add_folder", {"path": str(write(self.root, files))})
            self.id = added["folder"]["id"]
        self.watchers = Watchers(self.registry, pace)
        try:
            await until(lambda: self.watchers.by_id and self.watcher.state != "reading")
            yield await self.store.read(Picture)
        finally:
            await self.watchers.stop()

    @property
    def watcher(self):
        return self.watchers.by_id.get(self.id)

    async def sees(self, wanted):
        """The graph, once it is as wanted."""
        while True:
            report = self.watcher.report
            if wanted(picture := await self.store.read(Picture)):
                return picture
            await until(lambda report=report: self.watcher.report is not report)

    async def steps(self):
        return await self.store.read(lambda reader: journal.history(reader, 100))


@pytest.fixture
def watching(registry, tmp_path):
    return Watching(registry, tmp_path / "vault")


async def test_a_save_reaches_search_and_the_note_hook_as_a_step_that_undo_leaves(watching, registry):
    async with watching({"a.md": "old"}):
        heard = []
        registry.runtime.note_mutation_hooks.append(heard.append)
        write(watching.root, {"a.md": "zebra [[b]]", "new/deep/b.md": ""})
        saved = snapshot(watching.root)
        await watching.sees(lambda now: now.links == {("a", "b")})
        (hit,) = await registry.dispatch("search", {"kind": "note", "query": "zebra"})
        await until(lambda: hit["id"] in heard)
        assert (await watching.steps())[0].origin == "folder"
        assert (await watching.store.read(journal.next_undo)).name == "Watch the folder vault"
    assert snapshot(watching.root) == saved


@pytest.mark.parametrize("keeps_a_backup", [False, True])
async def test_an_atomic_save_is_an_edit(watching, keeps_a_backup):
    async with watching({"a.md": "old", "b.md": "[[a]]"}) as before:
        if keeps_a_backup:
            (watching.root / "a.md").rename(watching.root / "a.md~")
            write(watching.root, {"a.md": "new"})
        else:
            (write(watching.root, {".a.tmp": "new"}) / ".a.tmp").replace(watching.root / "a.md")
        now = await watching.sees(lambda now: now.texts.get("a.md") == "new")
        assert (now.owners, now.edges) == (before.owners, before.edges)
        assert [step.name for step in await watching.steps()] == ["Read a.md", "Watch the folder vault"]


@pytest.mark.parametrize("while_closed", [False, True])
async def test_renames_of_files_and_folders_keep_ids_even_of_identical_files(watching, while_closed):
    moves = {"b.md": "B2.md", "d/1.md": "e/1.md", "d/2.md": "e/2.md", "t1.md": "u2.md", "t2.md": "u1.md"}

    def rename():
        for old, new in (("b.md", "B2.md"), ("d", "e"), ("t1.md", "u2.md"), ("t2.md", "u1.md")):
            (watching.root / old).rename(watching.root / new)

    async with watching(dict.fromkeys(moves, "# Template\n")) as before:
        if not while_closed:
            rename()
            await watching.sees(lambda now: set(now.texts) == set(moves.values()))
            write(watching.root, {"e/1.md": "still heard"})
            await watching.sees(lambda now: now.texts["e/1.md"] == "still heard")
    if while_closed:
        rename()
    async with watching() as now:
        assert now.owners == {new: before.owners[old] for old, new in moves.items()}
        assert now.names == ["1", "2", "B2", "u1", "u2"]


async def test_nfd_names(watching):
    async with watching({"a.md": "[[Café]]"}):
        write(watching.root, {"Cafe\u0301.md": "one"})
        before = await watching.sees(lambda now: now.links == {("a", "Café")})
        (watching.root / "Cafe\u0301.md").rename(watching.root / "Café.md")
        now = await watching.sees(lambda now: "Café.md" in now.texts)
        assert (now.names, now.edges) == (before.names, before.edges)


@pytest.mark.parametrize("is_emptied", [False, True])
async def test_a_vanished_or_emptied_folder_is_unavailable_until_it_returns(watching, is_emptied):
    files = {f"{n}.md": str(n) for n in range(50)}
    async with watching(files, Pace(quiet=0.02, glance=0.1)) as before:
        shutil.rmtree(watching.root)
        if is_emptied:
            # Windows may keep the name for as long as the folder is watched.
            watching.root.mkdir(exist_ok=True)
        await until(lambda: watching.watcher.state == "unavailable")
        assert len(await watching.steps()) == 1
        write(watching.root, files)
        await until(lambda: watching.watcher.state == "watching")
        write(watching.root, {"1.md": "back"})
        assert (await watching.sees(lambda now: now.texts.get("1.md") == "back")).owners == before.owners


async def test_a_moved_folder_can_be_located(watching, registry, tmp_path):
    async with watching({"a.md": "old"}, Pace(quiet=0.02, glance=0.1)) as before:
        moved = watching.root.rename(tmp_path / "moved")
        await until(lambda: watching.watcher.state == "unavailable")
        wrong = write(tmp_path / "wrong", {"z.md": ""})
        with pytest.raises(KhiveError, match="none of the files"):
            await registry.dispatch("desktop.change_folder", {"id": watching.id, "path": str(wrong)})
        await registry.dispatch("desktop.change_folder", {"id": watching.id, "path": str(moved)})
        await until(lambda: watching.watcher and watching.watcher.state == "watching")
        write(moved, {"a.md": "new"})
        assert (await watching.sees(lambda now: now.texts["a.md"] == "new")).owners == before.owners


async def test_deleting_one_of_two_merged_files_leaves_the_entity(watching, registry):
    async with watching({"a.md": "[[x]]", "b.md": "[[y]]", "c.md": "[[a]]"}) as before:
        await registry.dispatch("desktop.merge", {"into_id": before.id("a"), "from_ids": [before.id("b")]})
        (watching.root / "a.md").unlink()
        now = await watching.sees(lambda now: "a.md" not in now.texts)
        assert (now.owners["b.md"], now.links) == (before.id("a"), {("a", "y?"), ("c", "a")})


async def test_5000_files_changed_at_once(watching):
    paths = [f"d{n % 10}/{n}.md" for n in range(5000)]
    async with watching(dict.fromkeys(paths, "old")) as before:
        write(watching.root, dict.fromkeys(paths, "new"))
        now = await watching.sees(lambda now: set(now.texts.values()) == {"new"})
        assert now.owners == before.owners
        assert len(await watching.steps()) < 10


async def test_dropped_events_are_made_up_for(watching, monkeypatch):
    monkeypatch.setattr(Listener, "on_any_event", lambda self, event: None)
    async with watching({"a.md": "old", "b.md": ""}, Pace(glance=0.05, rescan=0.2)):
        times = (watching.root / "a.md").stat()
        write(watching.root, {"a.md": "new"})
        os.utime(watching.root / "a.md", ns=(times.st_atime_ns, times.st_mtime_ns))
        (watching.root / "b.md").unlink()
        assert await watching.sees(lambda now: now.texts == {"a.md": "new"})


async def test_at_the_inotify_limit_it_polls_and_says_why(watching, monkeypatch):
    def refuse(self):
        raise OSError(errno.ENOSPC, "inotify watch limit reached")

    monkeypatch.setattr(BaseObserver, "start", refuse)
    async with watching({"a.md": "old"}, Pace(glance=0.05)):
        assert watching.watcher.state == "polling"
        assert "max_user_watches" in watching.watcher.reason
        write(watching.root, {"a.md": "new"})
        await watching.sees(lambda now: now.texts["a.md"] == "new")
        monkeypatch.undo()
        await until(lambda: watching.watcher.state == "watching")


async def test_a_folder_is_followed_where_its_lock_cannot_be_made(watching):
    async with watching({"a.md": "old"}):
        pass
    # A folder is in its way, since root may write anywhere.
    (lock,) = platformdirs.user_state_path("khive-desktop").glob("watcher-*")
    lock.unlink()
    lock.mkdir()
    watchers = Watchers(watching.registry)
    await until(lambda: watchers.by_id and watchers.by_id[watching.id].state == "watching")
    await watchers.stop()


async def test_a_folder_has_one_watcher_and_the_next_takes_over(watching, store_path, store_key):
    with open_store(store_path, store_key.recovery_key) as other:
        async with watching({"a.md": ""}):
            second = Watchers(other, Pace(glance=0.05))
            await until(lambda: second.by_id and second.by_id[watching.id].state == "elsewhere")
        await until(lambda: second.by_id[watching.id].state == "watching")
        await other.dispatch("desktop.remove_folder", {"id": watching.id})
        await until(lambda: not second.folders)
        await second.stop()


def watched_inodes():
    lines = []
    for descriptor in Path("/proc/self/fdinfo").iterdir():
        with suppress(OSError):
            lines += descriptor.read_text().splitlines()
    return {int(line.split()[2].removeprefix("ino:"), 16) for line in lines if line.startswith("inotify ")}


@pytest.mark.skipif(sys.platform != "linux", reason="only inotify takes a watch for each folder")
async def test_what_is_not_read_takes_no_watch(watching, registry):
    root = watching.root
    files = dict.fromkeys(["a/b/c.md", "a/lib/x/d.md", ".git/objects/e", "logseq/bak/f.md"], "")
    added = await registry.dispatch("desktop.add_folder", {"path": str(write(root, files)), "ignore": ["lib/"]})
    watching.id = added["folder"]["id"]

    def watched():
        inodes = watched_inodes()
        return {path.relative_to(root).as_posix() for path in root.rglob("*") if path.stat().st_ino in inodes}

    async with watching():
        assert watched() == {"a", "a/b", "logseq"}
        write(root, {"new/lib/y/g.md": "", "new/h.md": ""})
        await watching.sees(lambda now: "h" in now.names)
        await until(lambda: watched() == {"a", "a/b", "logseq", "new"})
        (root / "a/lib").rename(root / "a/kept")
        (root / "a/b").rename(root / "lib")
        await watching.sees(lambda now: now.names == ["d", "h"])
        await until(lambda: watched() == {"a", "a/kept", "a/kept/x", "logseq", "new"})


async def test_a_reading_is_taken_back_only_once_its_folder_is_no_longer_watched(watching):
    do = watching.registry.dispatch
    async with watching({"a.md": "One"}) as before:
        write(watching.root, {"b.md": "Two"})
        await watching.sees(lambda picture: len(picture.entities) > len(before.entities))
        reading = (await watching.steps())[0]
        with pytest.raises(KhiveError, match="vault is watched, so it would be read again"):
            await do("desktop.undo", {"step": reading.id})
        assert (await watching.steps())[0] == reading

        await do("desktop.remove_folder", {"id": watching.id, "keep": True})
        await do("desktop.undo", {"step": reading.id})
        assert len((await watching.store.read(Picture)).entities) == len(before.entities)


@pytest.mark.parametrize("change", [Path.unlink, lambda path: path.rename(path.with_stem("c"))])
async def test_nor_is_the_reading_of_a_deleted_or_renamed_file(watching, change):
    async with watching({"a.md": "One", "b.md": "Two"}) as before:
        change(watching.root / "b.md")
        await watching.sees(lambda picture: picture.texts != before.texts)
        with pytest.raises(KhiveError, match="is watched"):
            await watching.registry.dispatch("desktop.undo", {"step": (await watching.steps())[0].id})
