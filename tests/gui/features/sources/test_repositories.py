from tests.repositories import Repository, entity, stand_in
from tests.waiting import until


async def test_git_history_is_imported_shown_and_undone_at_once(opened, tmp_path):
    (repo := Repository(tmp_path / "engine")).commit("a", "b", "c")
    async with opened() as user:
        await user.menu("File", "Import git history")
        await user.type("https://example.org/a/b")
        await user.press("Return")
        assert user.sees("clone it first")
        await user.push("Choose…")
        await user.pick_files(repo.folder)
        await user.push("Import")
        assert (len(user.names()), user.view.selection) == (4, (user.seq("engine"),))
        assert user.sees("Imported 3 commits of “engine”")
        await user.press("Ctrl+Z")
        assert user.names() == []


async def test_cancel_stops_git_and_leaves_nothing(opened, tmp_path, monkeypatch):
    repo = Repository(tmp_path / "engine")
    slow = stand_in(tmp_path / "bin" / "git", f"echo > {tmp_path}/started; /bin/sleep 600")
    async with opened() as user:
        monkeypatch.setenv("PATH", str(slow.parent))
        await user.menu("File", "Import git history")
        await user.type(repo.path)
        user.button("Import").click()
        await until((tmp_path / "started").exists)
        assert user.front.bar.isVisible()
        await user.push("Cancel")
        await until(lambda: user.bench.session.long_job is None)
        assert await user.contents() == {}


async def test_files_are_written_taken_in_and_a_remote_is_pinned_and_imported(opened, tmp_path):
    ours, theirs = Repository(tmp_path / "ours"), Repository(tmp_path / "theirs")
    theirs.publish([entity(2, "Far")])
    async with opened() as user:
        await user.do("create", kind="concept", name="Mine")
        await user.menu("File", "Graph in a git repository")
        await user.type(ours.path)
        await user.press("Return")
        assert user.sees("no graph yet")
        assert user.sees("not encrypted")
        await user.push("Write the files")
        assert user.sees("hold the same graph")
        await user.do("create", kind="concept", name="Later")
        assert user.sees("1 only in the store")
        ours.write_graph([entity(1, "Pulled")])
        await user.push("Look again")
        await user.push("Write the files")
        assert user.sees("Replace the files?")
        await user.press("Escape")
        await user.push("Take in the files…")
        assert user.sees("1 added, 2 to the trash")
        await user.push("Take in")
        assert user.names() == ["Pulled"]
        await user.push("Close")

        await user.menu("File", "Graph in a git repository")
        assert user.sees("hold the same graph")
        await user.push("Remotes")
        await user.push("Add…")
        await user.type("lab")
        await user.press("Tab")
        await user.type(theirs.path)
        await user.press("Return")
        await user.push("Fetch and pin")
        theirs.publish([entity(2, "Farther")])
        await user.push("Fetch")
        assert user.sees("not what it was pinned to")
        await user.push("Re-pin")
        await user.push("Import…")
        await user.push("Import")
        assert user.names() == ["Farther", "Pulled"]
        await user.push("Remove…")
        await user.push("Remove")
        assert user.sees("Add one")
