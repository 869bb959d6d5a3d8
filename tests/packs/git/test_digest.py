import json

import pytest

from khive_desktop.formats.git.history import History
from khive_desktop.model.errors import Cancelled
from khive_desktop.runtime.pack import reporting_progress
from tests.packs.client import pick
from tests.repositories import Repository, stand_in


@pytest.fixture
def repo(tmp_path):
    return Repository(tmp_path / "engine")


def digest(kg, repo, **params):
    return kg("git.digest", source=repo.path, **params)


def messages(kg):
    return sorted(note["content"] for note in kg.items("commit"))


def order(kg):
    said = {note["id"]: note["content"] for note in kg.items("commit")}
    return sorted((said[e["source_id"]], said[e["target_id"]]) for e in kg.items("edge") if e["relation"] == "precedes")


def test_commits_become_notes_on_a_project_with_precedes_from_parent_to_child(kg, repo):
    first = repo.commit("a")
    repo.git("switch", "--create", "side")
    repo.commit("b")
    repo.git("switch", "main")
    repo.commit("c")
    repo.git("merge", "side", "--message", "d")
    result = digest(kg, repo)
    assert pick(result, "project_created", "done", "history_exhausted", "commits_ingested") == (True, True, True, 4)
    assert result["sources"] == {"commits": "completed", "issues": "skipped", "pull_requests": "skipped"}
    assert pick(kg.get(id=result["project_id"]), "kind", "name") == ("project", "engine")
    assert order(kg) == [("a", "b"), ("a", "c"), ("b", "d"), ("c", "d")]
    assert [e["target_id"] for e in kg.items("edge") if e["relation"] == "annotates"] == [result["project_id"]] * 4
    (note,) = [note for note in kg.items("commit") if note["content"] == "a"]
    assert pick(note["properties"], "sha", "author", "authored_at") == (first, "Ada", "2026-03-01T09:00:00+01:00")
    before = kg.contents(), kg.history()
    assert pick(digest(kg, repo), "project_created", "commits_ingested", "done") == (False, 0, True)
    assert (kg.contents(), kg.history()) == before
    kg.undo()
    assert kg.contents() == {}


def test_calls_resume_until_done_and_walk_the_history_twice_however_many_they_are(kg, repo, monkeypatch):
    repo.grow(40)
    walks, walk = [], History.children
    monkeypatch.setattr(History, "children", lambda history: walks.append(1) or walk(history))
    assert digest(kg, repo, max_items=-3)["commits_ingested"] == 1
    kg.restart()
    results = [digest(kg, repo, max_items=13) for _ in range(3)]
    assert [(r["done"], r["sources"]["commits"]) for r in results] == [(False, "stopped_early")] * 2 + [
        (True, "completed")
    ]
    assert (len(walks), len(messages(kg)), len(order(kg))) == (2, 40, 39)


def test_a_call_that_was_undone_is_made_up_for(kg, repo):
    repo.grow(7)
    digest(kg, repo, max_items=2), digest(kg, repo, max_items=2)
    kg.undo()
    assert [digest(kg, repo, max_items=2)["done"] for _ in range(3)] == [False, False, True]
    assert order(kg) == [(f"Change {n}", f"Change {n + 1}") for n in range(6)]


def test_max_items_is_500_and_at_most_2000_and_until_done_is_one_step_that_can_be_stopped(kg, repo):
    repo.grow(2600)

    def stop(stage, fraction):
        if fraction:
            raise Cancelled("stopped")

    with reporting_progress(stop):
        assert kg.refused("git.digest", source=repo.path, until_done=True).code == "cancelled"
    counts = [digest(kg, repo, **p)["commits_ingested"] for p in ({}, {"max_items": 9999}, {"until_done": True})]
    assert (counts, len(kg.history()["steps"])) == ([500, 2000, 100], 3)


def test_rewritten_history_adds_the_new_commits_and_keeps_what_the_user_did(kg, repo):
    repo.commit("a", "b", "c")
    digest(kg, repo)
    kg.delete(id=next(note["id"] for note in kg.items("commit") if note["content"] == "a"))
    repo.git("commit", "--amend", "--allow-empty", "--message", "d")
    assert "kept 1 commit" in digest(kg, repo)["warnings"][0]
    assert messages(kg) == ["b", "c", "d"]


def test_a_shallow_clone_is_joined_to_its_past_once_it_has_one(kg, repo, tmp_path):
    repo.commit("a", "b", "c")
    clone = repo.clone(tmp_path / "clone", "--depth=1", "--filter=blob:none")
    result = digest(kg, clone, include=["commits"])
    assert (result["done"], result["history_exhausted"], "shallow" in result["warnings"][0]) == (True, False, True)
    clone.git("fetch", "--unshallow")
    assert digest(kg, clone)["history_exhausted"]
    assert order(kg) == [("a", "b"), ("b", "c")]


def test_an_empty_repository_and_its_worktree_are_one_project(kg, tmp_path):
    repo = Repository(tmp_path / "new", "--object-format=sha256")
    empty = digest(kg, repo)
    assert pick(empty, "done", "commits_ingested") == (True, 0)
    repo.commit("a")
    repo.git("worktree", "add", tmp_path / "tree")
    (tree := Repository(tmp_path / "tree")).commit("b")
    assert (digest(kg, tree)["project_id"], order(kg)) == (empty["project_id"], [("a", "b")])


@pytest.mark.parametrize(
    ("rest", "content"),
    [
        (b"encoding ISO-8859-1\n\ncaf\xe9", "café"),
        (b"encoding Shift_JIS\n\n" + "直す".encode("shift_jis"), "直す"),
        (b"encoding nonsense\n\na\xffb\0", "a\ufffdb"),
        (b"gpgsig x\n \n y\n\n", "(no message)"),
    ],
)
def test_odd_commits_are_read(kg, repo, rest, content):
    head = f"tree {repo.git('write-tree')}\nauthor nobody\ncommitter A <a@b> 999999999999 +9999\n".encode()
    sha = repo.git("hash-object", "-t", "commit", "-w", "--literally", "--stdin", given=head + rest)
    repo.git("update-ref", "HEAD", sha)
    digest(kg, repo)
    assert messages(kg) == [content]


def test_the_project_is_found_by_slug_then_url_and_never_by_name(kg, repo):
    repo.commit("a")
    repo.git("remote", "add", "origin", "https://example.org/ada/engine.git")
    kg.entity("engine", "project")
    assert digest(kg, repo)["project_created"]
    kg.undo()
    by_url = kg.entity("U", "project", properties={"repo_url": "https://example.org/ada/engine"})
    assert digest(kg, repo)["project_id"] == by_url
    by_slug = kg.entity("S", "project", properties={"repo_slug": "example.org/ada/engine"})
    repo.git("remote", "set-url", "origin", "git@example.org:ada/engine")
    assert digest(kg, repo)["project_id"] == by_slug
    named = kg.entity("N", "project")
    assert pick(digest(kg, repo, project=named[:8]), "project_id", "commits_ingested") == (named, 1)
    assert messages(kg) == ["a"]
    assert kg.refused("git.digest", source=repo.path, project=kg.entity("C")).details["field"] == "project"


@pytest.mark.parametrize(
    "url",
    [
        "https://ada:s3cret@example.org/a/b.git",
        "https://ada:s3cret/@x@example.org/a/b",
        "https://example.org/a/b?token=s3cret",
        "s3cret@example.org:a/b",
        "helper::https://s3cret@example.org/a/b",
    ],
)
def test_credentials_are_never_stored(kg, repo, url):
    repo.git("remote", "add", "origin", url)
    digest(kg, repo)
    refusal = kg.refused("git.digest", source=url)
    assert "s3cret" not in json.dumps([kg.contents(), kg.items("event"), refusal.to_wire()])


def test_what_is_no_local_repository_is_refused(kg, repo, tmp_path, monkeypatch):
    assert "clone it first" in kg.refused("git.digest", source="https://example.org/a/b").reason
    (repo.folder / "inner" / ".git").mkdir(parents=True)
    for source in ("ssh://example.org/a", repo.folder.as_uri(), "", "a\0", str(tmp_path), f"{repo.path}/inner"):
        assert kg.refused("git.digest", source=source).details["field"] == "source"
    assert kg.refused("git.digest", source=repo.path, include=["tags"]).code == "invalid_input"
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "install git" in kg.refused("git.digest", source=repo.path).reason


def test_include_picks_the_sources(kg, repo):
    repo.commit("a")
    result = digest(kg, repo, include=["issues"])
    assert (set(result["sources"].values()), result["done"], messages(kg)) == ({"skipped"}, True, [])


def test_a_repositorys_settings_start_no_program_even_for_a_missing_commit(kg, repo, tmp_path, monkeypatch):
    lost = repo.commit("a")
    repo.commit("b")
    program = stand_in(tmp_path / "bin" / "program", f"touch {tmp_path}/ran")
    for key in ("core.fsmonitor", "core.pager", "gpg.program", "core.sshCommand", "remote.origin.uploadpack"):
        repo.git("config", key, program)
    for key, value in (("log.showSignature", "1"), ("protocol.allow", "always"), ("remote.origin.promisor", "1")):
        repo.git("config", key, value)
    repo.git("config", "remote.origin.url", f"ext::{program}")
    monkeypatch.setenv("GIT_DIR", str(tmp_path))
    assert digest(kg, repo)["commits_ingested"] == 2
    (repo.folder / ".git" / "objects" / lost[:2] / lost[2:]).unlink()
    assert "cannot read" in kg.refused("git.digest", source=repo.path).reason
    assert (messages(kg), (tmp_path / "ran").exists()) == (["a", "b"], False)


def test_erasing_a_project_leaves_no_backlog(kg, repo):
    repo.grow(3)
    project = digest(kg, repo, max_items=1)["project_id"]
    kg.delete(id=project)
    kg("desktop.erase", ids=[project])
    assert kg.read(lambda reader: reader.db.execute("SELECT * FROM git_backlog").fetchall()) == []
