import json
import os
import shutil

import pytest
import yaml

from khive_desktop.formats.git.program import redacted
from khive_desktop.model.errors import Cancelled
from khive_desktop.packs.desktop.repositories import cache
from khive_desktop.runtime.pack import reporting_progress
from tests.packs.client import pick
from tests.repositories import Repository, edge, entity, stand_in, uuid

ALPHA = "sha256:a81b4a6d8a68a3e50383c3c50e58d678476f652cc753027ea5fed01fa8e00ef9"
OTHER = "sha256:" + "0" * 64


@pytest.fixture
def theirs(tmp_path):
    (repo := Repository(tmp_path / "theirs")).publish([entity(16, "Alpha")])
    return repo


@pytest.fixture
def ours(kg, theirs, tmp_path):
    repo = Repository(tmp_path / "ours")
    kg("desktop.add_remote", path=repo.path, remote="lab", url="../theirs")
    return repo


@pytest.fixture
def lab(ours):
    return {"path": ours.path, "remote": "lab"}


@pytest.fixture
def git_that_fetches_by(tmp_path, monkeypatch):
    """Puts a script in the place of `git fetch`, so that no address is ever contacted."""

    def replace(script):
        stand_in(tmp_path / "bin" / "git", f'[ "$4" = fetch ] || exec {shutil.which("git")} "$@"\n{script}')
        monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")

    return replace


def test_a_fetch_caches_two_files_and_their_meta_out_of_gits_sight(kg, ours, theirs, lab):
    (theirs.folder / "other.txt").write_text("not wanted")
    commit = theirs.commit("More")
    result = kg("desktop.fetch", **lab)
    folder = ours.kg / "remotes" / "lab"
    assert sorted(path.name for path in folder.parent.rglob("*")) == [
        *("edges.ndjson", "entities.ndjson", "lab", "meta.json")
    ]
    meta = json.loads((folder / "meta.json").read_text())
    assert meta == {"fetched_at": result["fetched_at"], "git_ref": "main", "commit_sha": commit, "content_hash": ALPHA}
    assert kg("desktop.remotes", path=ours.path)["remotes"][0]["fetched"] == meta
    assert kg.contents() == {}
    ours.commit("All")
    assert ours.git("ls-files").split() == [".khive/.gitignore", ".khive/kg/schema.yaml"]


def test_no_older_commit_and_no_other_file_is_transferred(kg, theirs, lab):
    theirs.git("config", "uploadpack.allowFilter", "true")
    older = theirs.git("rev-parse", "HEAD^{tree}")
    (theirs.folder / "other.txt").write_text("not wanted")
    theirs.commit("More")
    for lost in (theirs.git("rev-parse", "HEAD:other.txt"), older):
        (theirs.folder / ".git" / "objects" / lost[:2] / lost[2:]).unlink()
    assert kg("desktop.fetch", **lab)["content_hash"] == ALPHA


@pytest.mark.parametrize("can_exchange", [True, False])
def test_a_pin_stops_other_content_until_repin(kg, ours, theirs, lab, monkeypatch, can_exchange):
    if not can_exchange:
        monkeypatch.setattr(cache.renames, "exchange", lambda one, other: False)
    theirs.git("tag", "--annotate", "1.10", "--message", "First")
    kg("desktop.pin_remote", **lab, pin=kg("desktop.fetch", **lab)["content_hash"])
    theirs.publish([entity(16, "Beta")])
    before = ours.files()
    refusal = kg.refused("desktop.fetch", **lab)
    assert ours.files() == before
    assert kg("desktop.fetch", **lab, ref="1.10")["content_hash"] == ALPHA
    actual = kg("desktop.fetch", **lab, repin=True)["content_hash"]
    assert pick(refusal.details, "expected", "actual") == (ALPHA, actual)
    assert b"Beta" in ours.files()[".khive/kg/remotes/lab/entities.ndjson"]
    assert kg.refused("desktop.import_remote", **lab).details["reason"] == "hash_mismatch"


def test_a_remote_is_held_to_the_checks_of_sync(kg, ours, theirs, lab):
    before = ours.files()
    theirs.publish([entity(1, "A")], [edge(9, 1, 2)])
    assert "is not in entities.ndjson" in kg.refused("desktop.fetch", **lab).reason
    (theirs.kg / "edges.ndjson").unlink()
    (theirs.kg / "edges.ndjson").symlink_to("entities.ndjson")
    theirs.commit("Link")
    assert "has no file" in kg.refused("desktop.fetch", **lab).reason
    assert ours.files() == before


@pytest.mark.parametrize(
    "wrong",
    [
        *({"remote": name} for name in ("..", "a/b", "a\\b", "a..b", "", ".hidden")),
        *(
            {"url": url}
            for url in ("--upload-pack=true", "ext::true", "fd::3", "helper://x", "ssh://-oX/y", "a\nb", "")
        ),
        *({"ref": ref} for ref in ("--upload-pack=true", "+main", "main:other", "refs/*", "a b")),
        {"pin": "sha256:abc"},
    ],
)
def test_nothing_becomes_a_path_an_option_or_a_program(kg, tmp_path, wrong):
    params = {"path": str(tmp_path), "remote": "lab", "url": "../theirs"} | wrong
    for verb in ("desktop.fetch", "desktop.add_remote"):
        assert kg.refused(verb, **params).details["field"] == next(iter(wrong))
    assert list(tmp_path.iterdir()) == []


def test_a_cache_that_is_a_link_or_holds_other_files_is_left_alone(kg, ours, lab, tmp_path):
    (own := tmp_path / "own" / "lab").mkdir(parents=True)
    (own / "thesis.txt").write_text("mine")
    (ours.kg / "remotes").symlink_to(own.parent)
    for verb in ("desktop.fetch", "desktop.remove_remote"):
        assert "move it away" in kg.refused(verb, **lab).reason
    assert (own / "thesis.txt").exists()


def test_errors_name_the_remote_and_never_its_address(kg, ours, theirs, lab, git_that_fetches_by):
    wire = kg.refused("desktop.fetch", **lab, url=f"{theirs.path}-gone").to_wire()
    assert pick(wire, "kind", "code") == ("remote_fetch_error", "remote_fetch_error")
    assert ("lab" in wire["message"], "theirs" in wire["message"]) == (True, False)
    git_that_fetches_by(
        """echo "no '$(git config remote.origin.url)' at lab.example $GIT_TERMINAL_PROMPT" >&2; exit 128"""
    )
    url = "https://ada:s3cret@lab.example/graph"
    reason = kg.refused("desktop.fetch", **lab, url=url).reason
    assert reason == "cannot fetch lab: no '<url-redacted>' at <url-redacted> 0"
    assert redacted("from git@host.example:a/b.git, sorry") == "from <url-redacted> sorry"
    assert kg.refused("desktop.add_remote", path=ours.path, remote="new", url=url).details["field"] == "url"
    (ours.kg / "schema.yaml").write_text(f"remotes:\n- name: lab\n  url: {url}\n")
    assert kg("desktop.remotes", path=ours.path)["remotes"][0]["url"] == "https://lab.example/graph"


def test_a_fetch_that_hangs_is_ended_by_its_timeout_or_by_the_user(kg, ours, lab, git_that_fetches_by):
    def stop(stage, fraction):
        raise Cancelled("stopped")

    before = ours.files()
    git_that_fetches_by("sleep 600")
    assert "within 0.2 seconds" in kg.refused("desktop.fetch", **lab, timeout=0.2).reason
    with reporting_progress(stop):
        assert kg.refused("desktop.fetch", **lab).code == "cancelled"
    assert ours.files() == before


def test_references_are_looked_up_in_the_cache_only(kg, ours, theirs, lab):
    def refusal(reference):
        error = kg.refused("desktop.get_remote", path=ours.path, reference=reference)
        return error.code, error.details

    assert refusal(f"kg://who/local/{uuid(1)}") == ("unknown_remote", {"name": "who"})
    missing = {"remote": "lab", "namespace": "local"}
    assert refusal(f"kg://lab/local/{uuid(1)}") == ("remote_cache_missing", missing)
    theirs.publish([entity(1, "A"), entity(2, "B")])
    kg("desktop.fetch", **lab)
    shutil.rmtree(theirs.folder)
    assert kg("desktop.get_remote", path=ours.path, reference=f"kg://lab/local/{uuid(2)}")["name"] == "B"
    assert refusal("kg://lab/local/00000000") == ("ambiguous_prefix", {"id": "00000000", "count": 2})
    assert refusal(f"kg://lab/other/{uuid(1)}") == ("remote_cache_missing", missing | {"namespace": "other"})
    assert [refusal(text)[0] for text in (f"kg://lab/local/{uuid(3)}", "kg://lab/x")] == ["not_found", "invalid_input"]


def test_a_remote_is_read_only_and_an_import_makes_a_copy(kg, ours, lab):
    folder, reference = kg("desktop.fetch", **lab)["path"], f"kg://lab/local/{uuid(16)}"
    assert kg("desktop.import_remote", **lab)["entities"]["added"] == 1
    assert kg("desktop.import_remote", **lab)["entities"]["unchanged"] == 1
    assert kg.refused("get", id=reference).code == "not_found"
    for verb, params in (
        ("desktop.export", {"path": f"{folder}/entities.ndjson"}),
        ("update", {"id": reference, "name": "Mine"}),
        ("delete", {"id": reference}),
    ):
        assert kg.refused(verb, **params).details == {"reason": "cross_namespace_write", "namespace": "local"}
    kg("desktop.remove_remote", **lab)
    assert (kg("desktop.remotes", path=ours.path), [*(ours.kg / "remotes").iterdir()]) == ({"remotes": []}, [])
    assert kg.names() == ["Alpha"]


@pytest.mark.parametrize(
    "text",
    [
        "# Ours\nkinds: [a, b]  # two",
        "remotes:\n# Later\nkinds: é\n",
        "remotes: []  # none yet\nkinds: a\n",
        "remotes:\r\n- name: old  # first\r\n  url: x\r\n  more:\r\n    - 1\r\n\r\n# End\r\nkinds: a\r\n",
        "remotes:\n    -   name: old\n        url: x\n        pin:\n        why: |\n          Long\n\nkinds: a\n",
        "remotes: [{name: old, url: x}]  # short\n",
    ],
)
def test_the_rest_of_schema_yaml_is_left_alone(kg, ours, text):
    (schema := ours.kg / "schema.yaml").write_bytes(text.encode())
    was = yaml.safe_load(text)
    kg("desktop.add_remote", path=ours.path, remote="no", url="git@host.example:a #b", ref="1.10")
    for remote in kg("desktop.remotes", path=ours.path)["remotes"]:
        kg("desktop.pin_remote", path=ours.path, remote=remote["name"], pin=OTHER)
        kg("desktop.pin_remote", path=ours.path, remote=remote["name"], pin=ALPHA)
    new = {"name": "no", "url": "git@host.example:a #b", "ref": "1.10", "namespace": "local"}
    now = schema.read_bytes().decode()
    assert yaml.safe_load(now) == was | {"remotes": [r | {"pin": ALPHA} for r in [*(was.get("remotes") or []), new]]}
    assert all(line[line.index("#") :] in now for line in text.splitlines(keepends=True) if "#" in line)


@pytest.mark.parametrize("text", ["remotes: 3", "remotes: [a]", "remotes: [{name: a}]", "[", "- a", "a: " + "[" * 900])
def test_a_list_that_cannot_be_read_is_not_written(kg, ours, text):
    (ours.kg / "schema.yaml").write_text(text)
    assert "schema.yaml" in kg.refused("desktop.add_remote", path=ours.path, remote="a", url="b").reason
    assert (ours.kg / "schema.yaml").read_text() == text
