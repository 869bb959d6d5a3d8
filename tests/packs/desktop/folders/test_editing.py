"""Writing into a watched folder."""

import asyncio
import codecs
import errno
import os
import shutil
import subprocess
import sys
from base64 import b64encode

import pytest

from khive_desktop.formats.edited_text import for_editing
from khive_desktop.model.errors import Conflict, InvalidInput, KhiveError, StorageError, UnknownVerb
from khive_desktop.model.steps import Author, Origin
from khive_desktop.packs.desktop.pages.adding_links import with_link, write_link
from khive_desktop.packs.desktop.pages.files import replacing, saving
from khive_desktop.packs.desktop.pages.files.images import FolderImages
from khive_desktop.packs.desktop.pages.files.permission import editable
from khive_desktop.packs.desktop.pages.reading import pages_of
from khive_desktop.store.backups.restoring import restore
from khive_desktop.system import renames
from tests.folders.vault import Vault, snapshot, write
from tests.packs.client import AGENT, Client


class Editor:
    """Holds one page as the window does."""

    def __init__(self, vault, name):
        self.vault = vault
        self.entity = vault.now.entities[name]
        (page,) = vault.kg.read(lambda reader: pages_of(reader, self.entity))
        self.which = {"entity_id": self.entity.id, "note_id": page.note_id}
        self.text, self.digest = for_editing(page.text), page.digest

    def save(self, text, **more):
        saved = self.vault.kg(
            "desktop.save_file", id=self.vault.id, text=text, digest=self.digest, **self.which, **more
        )
        self.text, self.digest = text, saved["digest"]

    def paste(self):
        content = b64encode(b"pixels").decode()
        return self.vault.kg("desktop.paste_image", name="Pasted image.png", content=content, **self.which)["markdown"]


def allowed(vault, files, **rules):
    vault.add(files, **rules)
    vault.kg("desktop.allow_editing", id=vault.id, allow=True)
    return Editor(vault, "a")


def contents(root):
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in root.rglob("*") if path.is_file()}


def in_a_step(kg, job, origin=Origin.OWNER):
    return asyncio.run(kg.registry.runtime.store.write(Author("test", origin=origin), job))


def test_nothing_is_written_until_that_folder_is_allowed(vault, kg, tmp_path):
    vault.add({"a.md": "one"})
    other = kg("desktop.add_folder", path=str(write(tmp_path / "other", {"b.md": "two"})))["folder"]["id"]
    kg("desktop.allow_editing", id=other, allow=True)
    editor, before = Editor(vault, "a"), snapshot(vault.root)
    for act in (lambda: editor.save("typed"), editor.paste, lambda: kg("desktop.new_file", id=vault.id, name="new")):
        with pytest.raises(Conflict, match="editing is not allowed"):
            act()
    assert snapshot(vault.root) == before


def test_the_permission_ends_with_watching_or_moving_and_no_undo_brings_it_back(vault, kg, tmp_path):
    allowed(vault, {"a.md": "one"})
    kg("desktop.change_folder", id=vault.id, ignore=["x/"])
    assert kg.read(editable)
    kg("desktop.remove_folder", id=vault.id, keep=True)
    with pytest.raises(InvalidInput, match="not watched"):
        kg("desktop.allow_editing", id=vault.id, allow=True)
    kg("desktop.undo")
    assert not kg.read(editable)
    kg("desktop.allow_editing", id=vault.id, allow=True)
    kg("desktop.change_folder", id=vault.id, path=str(write(tmp_path / "copy", {"a.md": "one"})))
    kg("desktop.undo")
    assert not kg.read(editable)


@pytest.mark.parametrize(
    "encode",
    [
        str.encode,
        lambda text: text.encode("utf-8-sig"),
        lambda text: codecs.BOM_UTF8 + text.encode("utf-8-sig"),
        lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
        lambda text: codecs.BOM_UTF16_LE + text.encode("utf-16-le"),
    ],
)
def test_only_the_edited_bytes_change_and_undo_brings_each_back(vault, kg, encode):
    text = "---\r\nk:   'v'\r\n---\r\nfirst\u00a0e\u0301 \t\r\nunix\nmac\rline\u2028paragraph\u2029🧠 last"
    editor = allowed(vault, {"a.md": encode(text)})
    file = vault.root / "a.md"
    file.chmod(0o640)
    mode = file.stat().st_mode
    editor.save(editor.text.replace("first", "new\n[[b]]").replace("last", "end"))
    edited = encode(text.replace("first", "new\r\n[[b]]").replace("last", "end"))
    assert (contents(vault.root), file.stat().st_mode) == ({"a.md": edited}, mode)
    assert vault.now.links == {("a", "b?")}
    kg("desktop.undo")
    assert (file.read_bytes(), vault.compare().links) == (encode(text), set())
    kg("desktop.redo")
    assert file.read_bytes() == edited


def test_a_spell_is_one_step_though_the_watcher_hears_of_each_save(vault, kg):
    editor = allowed(vault, {"a.md": "one"})
    before = snapshot(vault.root)
    editor.save("one")
    assert snapshot(vault.root) == before
    for text in ("one two", "one two three"):
        editor.save(text, spell="s")
        vault.compare()
    assert kg("desktop.undo")["name"] == "Edit a.md"
    assert contents(vault.root) == {"a.md": b"one"}


def test_a_change_made_elsewhere_is_never_overwritten_and_is_what_undo_returns_to(vault, kg):
    editor = allowed(vault, {"a.md": "one"})
    file = vault.root / "a.md"
    times = file.stat()
    file.write_text("two")
    os.utime(file, ns=(times.st_atime_ns, times.st_mtime_ns))
    with pytest.raises(Conflict, match="another program"):
        editor.save("mine")
    assert (file.read_text(), vault.now.texts) == ("two", {"a.md": "two"})
    Editor(vault, "a").save("mine")
    kg("desktop.undo")
    assert file.read_text() == "two"


@pytest.mark.parametrize(
    ("module", "moment"), [(replacing, "_write"), pytest.param(renames, "exchange", marks=pytest.mark.unix)]
)
def test_nor_is_one_that_comes_in_the_middle_of_the_save(vault, monkeypatch, module, moment):
    editor = allowed(vault, {"a.md": "one"})
    real = getattr(module, moment)

    def after_another_save(*args, **more):
        write(vault.root, {".theirs": "theirs"}).joinpath(".theirs").replace(vault.root / "a.md")
        return real(*args, **more)

    monkeypatch.setattr(module, moment, after_another_save)
    with pytest.raises(Conflict, match="another program"):
        editor.save("mine")
    assert contents(vault.root) == {"a.md": b"theirs"}


def test_a_save_follows_a_rename_and_brings_no_deleted_file_back(vault):
    editor = allowed(vault, {"a.md": "one", "b.md": "two"})
    vault.move("a.md", "sub/c.md")
    editor.save("typed")
    assert contents(vault.root) == {"b.md": b"two", "sub/c.md": b"typed"}
    (vault.root / "sub/c.md").unlink()
    with pytest.raises(Conflict, match="another program"):
        editor.save("more")
    assert contents(vault.root) == {"b.md": b"two"}


@pytest.mark.unix
def test_links_and_read_only_files_are_left_alone(vault, tmp_path):
    editor = allowed(vault, {"sub/a.md": "one"})
    file = vault.root / "sub/a.md"
    file.chmod(0o444)
    with pytest.raises(InvalidInput, match="read-only"):
        editor.save("typed")
    file.chmod(0o644)
    os.link(file, tmp_path / "twin.md")
    with pytest.raises(InvalidInput, match="hard link"):
        editor.save("typed")
    file.unlink()
    file.symlink_to(tmp_path / "twin.md")
    with pytest.raises(InvalidInput, match="symbolic link"):
        editor.save("typed")
    outside = write(tmp_path / "outside", {"a.md": "one"})
    file.unlink()
    file.parent.rmdir()
    file.parent.symlink_to(outside)
    for act in (lambda: editor.save("typed"), editor.paste):
        with pytest.raises(InvalidInput, match="symbolic link"):
            act()
    assert (contents(outside), (tmp_path / "twin.md").read_text()) == ({"a.md": b"one"}, "one")


def test_a_full_disk_loses_nothing(vault, monkeypatch):
    editor = allowed(vault, {"a.md": "one"})

    def full(*args):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        with pytest.raises(StorageError, match="no space left"):
            editor.save("typed")
    assert (contents(vault.root), vault.now.texts) == ({"a.md": b"one"}, {"a.md": "one"})
    with monkeypatch.context() as patch:
        patch.setattr(saving.FolderReading, "run", full)
        with pytest.raises(OSError, match="No space"):
            editor.save("typed")
    assert vault.compare().texts == {"a.md": "typed"}


@pytest.mark.parametrize(("moment", "left"), [("renames.exchange", b"old"), ("sync_folder", b"new")])
def test_a_kill_leaves_one_whole_version(tmp_path, moment, left):
    file = write(tmp_path, {"a.md": "old"}) / "a.md"
    script = f"""
import os, pathlib, sys
from khive_desktop.packs.desktop.pages.files import replacing
replacing.{moment} = lambda *args: os._exit(9)
replacing.replace(pathlib.Path(sys.argv[1]), b"old", b"new")
"""
    assert subprocess.run([sys.executable, "-c", script, file], check=False).returncode == 9
    assert (file.read_bytes(), [*tmp_path.glob("[!.]*.*")]) == (left, [file])


def test_undo_needs_the_file_as_the_step_left_it_and_the_permission(vault, kg):
    editor = allowed(vault, {"a.md": "one"})
    editor.save("two")
    write(vault.root, {"a.md": "theirs"})
    with pytest.raises(Conflict, match="another program"):
        kg("desktop.undo")
    assert (contents(vault.root), vault.now.texts) == ({"a.md": b"theirs"}, {"a.md": "two"})
    write(vault.root, {"a.md": "two"})
    kg("desktop.allow_editing", id=vault.id, allow=False)
    with pytest.raises(Conflict, match="not allowed"):
        kg("desktop.undo")
    kg("desktop.allow_editing", id=vault.id, allow=True)
    kg("desktop.undo", step=kg("desktop.history")["steps"][0]["id"])
    assert contents(vault.root) == {"a.md": b"one"}
    kg("desktop.undo")
    assert contents(vault.root) == {"a.md": b"two"}


def test_a_new_page_replaces_nothing_and_is_undone_with_its_file(vault, kg):
    allowed(vault, {"a.md": "[[Idea]]", "sub/b.md": "", "skip/c.md": ""}, ignore=["skip/"])
    before = contents(vault.root)
    refused = [("", "A"), ("", "../x"), ("..", "x"), ("/tmp", "x"), ("", ".x"), ("skip", "x"), ("no", "x"), ("", "a#b")]
    for within, name in [*refused, ("", "Aux"), ("", "con.notes.md"), ("", "LPT1 .md")]:
        with pytest.raises((InvalidInput, Conflict)):
            kg("desktop.new_file", id=vault.id, within=within, name=name)
    kg("desktop.new_file", id=vault.id, within="sub", name="Idea", text="new")
    assert (contents(vault.root), vault.now.links) == (before | {"sub/Idea.md": b"new"}, {("a", "Idea")})
    kg("desktop.undo")
    assert (contents(vault.root), vault.compare().links) == (before, {("a", "Idea?")})
    kg("desktop.redo")
    write(vault.root, {"sub/Idea.md": "theirs"})
    with pytest.raises(Conflict):
        kg("desktop.undo")
    assert contents(vault.root) == before | {"sub/Idea.md": b"theirs"}


def test_nothing_else_writes_a_file(vault, kg, tmp_path):
    editor = allowed(vault, {"a.md": "one [[b]]", "b.md": "two"})
    editor.save("typed [[b]]")
    vault.save({"b.md": "theirs"})
    before, ids = snapshot(vault.root), [vault.now.id("a"), vault.now.id("b")]
    assert kg.refused("desktop.undo", step=kg.last_step()).details["reason"] == "watched"
    vault.compare()
    kg("desktop.export", path=str(tmp_path / "all.zip"), format="complete")
    for verb, params in (
        ("update", {"id": ids[0], "name": "renamed"}),
        ("desktop.save_page", {"id": ids[0], "text": "another page"}),
        ("desktop.tag", {"ids": ids, "add": ["t"]}),
        ("desktop.merge", {"into_id": ids[0], "from_ids": ids[1:]}),
        ("desktop.delete", {"ids": ids}),
        ("desktop.remove_folder", {"id": vault.id}),
    ):
        kg(verb, **params)
        kg("desktop.undo"), kg("desktop.redo"), kg("desktop.undo")
    kg("desktop.import", paths=[str(tmp_path / "all.zip")])
    kg("desktop.delete", ids=ids[:1])
    kg("desktop.erase", ids=ids[:1])
    assert snapshot(vault.root) == before


def test_an_agent_that_may_call_every_verb_writes_no_file(vault, kg):
    editor = allowed(vault, {"a.md": "one"})
    editor.save("two")
    with pytest.raises(UnknownVerb):
        editor.save("three", by=AGENT)
    with pytest.raises(KhiveError, match="only the owner"):
        kg("desktop.undo", by=AGENT)
    assert contents(vault.root) == {"a.md": b"two"}


def test_neither_an_export_nor_a_restore_brings_the_permission(tmp_path, store_path, store_key, monkeypatch):
    # As a very long page is saved.
    monkeypatch.setattr("khive_desktop.packs.desktop.pages.files.verbs._CHILD_FROM_CHARACTERS", 5)
    with Client(store_path, store_key) as kg:
        allowed(vault := Vault(kg, tmp_path / "vault"), {"a.md": "one"}).save("two")
        kg("desktop.export", path=str(tmp_path / "all.zip"), format="complete")
    backup = shutil.copy(store_path, tmp_path / "backup.khive")
    with Client(store_path, store_key) as kg:
        vault.kg = kg
        Editor(vault, "a").save("three")
        kg("desktop.allow_editing", id=vault.id, allow=False)
    before = snapshot(vault.root)
    restore(store_path, backup, store_key)
    with Client(store_path, store_key) as restored, Client() as fresh:
        fresh("desktop.import", paths=[str(tmp_path / "all.zip")])
        assert (len(fresh("desktop.folders")["folders"]), fresh.read(editable), restored.read(editable)) == (1, [], [])
        fresh("desktop.add_folder", path=str(vault.root))
        assert not fresh.read(editable)
    assert snapshot(vault.root) == before


def test_an_accepted_link_is_written_for_the_owner_alone_and_one_at_a_time(vault, kg):
    allowed(vault, {"a.md": "`tides`\r\nOn Tides.\r\n", "x/Tides.md": "", "y/Tides.md": "", "Moon.md": ""})
    kg("desktop.save_page", name="Here", text="moon")
    named, ontology = vault.now.entities, kg.registry.runtime.ontology
    tides = next(
        each for each in kg.read(lambda r: r.entities_named("Tides")) if each.id == vault.now.owners["x/Tides.md"]
    )

    def link(tx):
        write_link(tx, ontology, named["a"], tides, "tides")

    with pytest.raises(Conflict, match="only the owner"):
        in_a_step(kg, link, Origin.AGENT)
    in_a_step(kg, link)
    assert (vault.root / "a.md").read_bytes() == b"`tides`\r\nOn [[x/Tides|Tides]].\r\n"
    kg("desktop.undo")
    in_a_step(kg, lambda tx: write_link(tx, ontology, named["Here"], named["Moon"], "Moon"))
    assert (vault.now.texts[""], vault.now.links) == ("[[moon]]", {("Here", "Moon")})
    with pytest.raises(KhiveError, match="at most one file"):
        in_a_step(kg, lambda tx: [link(tx), write_link(tx, ontology, named["Moon"], tides)])
    assert (vault.root / "Moon.md").read_bytes() == b""


@pytest.mark.parametrize(
    ("text", "linked"),
    [
        ("# Moon\n#moon $moon$ moons [moon](x) http://a/moon, the moon", "{}[[moon]]"),
        ("---\nk: moon\n---\n%% moon %%\n", "{}\n[[Moon]]\n"),
        ("", "[[Moon]]"),
    ],
)
def test_a_link_takes_only_a_plain_mention(text, linked):
    assert with_link(text, "Moon", "moon") == linked.format(text.removesuffix("moon"))


@pytest.mark.parametrize(
    ("settings", "path", "markdown"),
    [
        ({}, "sub/Pasted image.png", "![](Pasted%20image.png)"),
        ({"logseq/config.edn": ""}, "assets/Pasted image.png", "![](../assets/Pasted%20image.png)"),
        ({".obsidian/app.json": "{}"}, "Pasted image.png", "![[Pasted image.png]]"),
        ({".obsidian/app.json": '{"attachmentFolderPath": "./i"}'}, "sub/i/Pasted image.png", "![[Pasted image.png]]"),
    ],
)
def test_a_pasted_image_goes_where_the_other_program_keeps_them(vault, settings, path, markdown):
    editor = allowed(vault, {"sub/a.md": "", **settings})
    assert (editor.paste(), contents(vault.root)[path]) == (markdown, b"pixels")
    assert "2" in editor.paste().replace("%20", " ")


def test_no_image_is_found_or_placed_outside_the_folder(vault, tmp_path):
    editor = allowed(vault, {"a.md": "", "x/y/In.png": "", ".obsidian/app.json": '{"attachmentFolderPath": "../out"}'})
    write(tmp_path, {"out.png": ""})
    (vault.root / "link.png").symlink_to(tmp_path / "out.png")
    (vault.root / "up").symlink_to(tmp_path)
    images = FolderImages(str(vault.root))
    assert images.find("y/in.png", "a.md").samefile(vault.root / "x/y/In.png")
    for name in ("../out.png", str(tmp_path / "out.png"), "link.png", "up/out.png", "out.png", "a\0.png"):
        assert images.find(name, "a.md") is None
    with pytest.raises(InvalidInput, match="outside"):
        editor.paste()
