"""Zotero's files, also while another process holds the database as Zotero does."""

import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager

import pytest

from khive_desktop.formats.zotero import places, snapshot
from khive_desktop.formats.zotero.notes import markdown_of, title_of
from khive_desktop.model.errors import Conflict, InvalidInput
from tests.zotero_folder import Zotero, files_of, write_profile

_WRITER = """
import sqlite3, sys
db = sqlite3.connect(sys.argv[1], isolation_level=None)
db.executescript(f"PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = {sys.argv[2]}; PRAGMA cache_size = 5")
for line in sys.stdin:
    for statement in line.split(";"):
        db.execute(statement).fetchall()
    print(flush=True)
"""
_ROWS = "WITH RECURSIVE n(i) AS (VALUES (1) UNION SELECT i + 1 FROM n LIMIT 400)"
_FILL = _ROWS + " INSERT INTO t SELECT {}, randomblob(900) FROM n"


@contextmanager
def holding(path, mode):
    command = [sys.executable, "-c", _WRITER, path, mode]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as writer:

        def run(sql, *, wait=True):
            print(sql, file=writer.stdin, flush=True)
            assert not wait or writer.stdout.readline() == "\n"

        try:
            run("CREATE TABLE t (generation, filler)")
            yield run
        finally:
            writer.kill()


def generations(path):
    with snapshot.opened(path) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return dict(db.execute("SELECT generation, count(*) FROM t GROUP BY 1"))


@pytest.mark.parametrize("mode", ["DELETE", "WAL"])
def test_only_what_is_committed_is_read_from_a_locked_database(tmp_path, mode):
    path = tmp_path / "zotero.sqlite"
    with holding(path, mode) as run:
        run(_FILL.format(1))
        with closing(sqlite3.connect(path, timeout=0)) as db, pytest.raises(sqlite3.OperationalError, match="locked"):
            db.execute("SELECT * FROM t")
        assert generations(path) == {1: 400}

        before = files_of(tmp_path)
        run(f"BEGIN; UPDATE t SET generation = 2; {_FILL.format(2)}")
        during = files_of(tmp_path)
        spilled_into = path if mode == "DELETE" else tmp_path / "zotero.sqlite-wal"
        assert len(during[spilled_into][0]) > len(before[spilled_into][0])
        assert generations(path) == {1: 400}
        assert files_of(tmp_path) == during
        run("COMMIT")
        assert generations(path) == {2: 800}

        # What follows is written over the start of a longer journal or log.
        run("PRAGMA wal_checkpoint; UPDATE t SET generation = 3 WHERE rowid <= 10")
        run("BEGIN; DELETE FROM t WHERE rowid <= 200")
        assert generations(path) == {2: 790, 3: 10}
        run("ROLLBACK; DELETE FROM t WHERE generation = 2; VACUUM")
        assert generations(path) == {3: 10}
        run(f"BEGIN; {_FILL.format(4)}")
    assert generations(path) == {3: 10}


@pytest.mark.parametrize("mode", ["DELETE", "WAL"])
def test_a_reading_beside_a_busy_writer_is_of_one_commit_or_is_refused(tmp_path, mode, monkeypatch):
    monkeypatch.setattr(snapshot, "_PAUSES", (0, 0))
    path = tmp_path / "zotero.sqlite"
    with holding(path, mode) as run:
        run(_FILL.format(0))
        run(";".join(["UPDATE t SET generation = generation + 1"] * 150), wait=False)
        seen = {}
        while 150 not in seen:
            try:
                seen = generations(path)
            except Conflict:
                continue
            assert list(seen.values()) == [400]


def test_a_torn_frame_ends_the_log(tmp_path):
    path, log = tmp_path / "zotero.sqlite", tmp_path / "zotero.sqlite-wal"
    with holding(path, "WAL") as run:
        run("INSERT INTO t VALUES (1, 0); INSERT INTO t VALUES (2, 0)")
    log.write_bytes(log.read_bytes()[:-1] + b"\xff")
    assert generations(path) == {1: 1}


@pytest.mark.parametrize(("content", "cause"), [(b"", "empty"), (b"<html>" * 99, "no SQLite database")])
def test_what_is_no_database_is_named(tmp_path, content, cause):
    (path := tmp_path / "zotero.sqlite").write_bytes(content)
    with pytest.raises(InvalidInput, match=cause):
        generations(path)


def test_the_data_folder_is_found_where_the_profile_says(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert places.find_data_folder() is None
    usual = Zotero(tmp_path / "Zotero").folder
    assert (places.find_data_folder(), places.base_folder(usual)) == (usual, None)
    moved = Zotero(tmp_path / 'Bücher "neu"').folder
    write_profile(tmp_path, dataDir=str(moved), useDataDir=True, baseAttachmentPath=str(tmp_path / "papers"))
    assert (places.find_data_folder(), places.base_folder(moved)) == (moved, tmp_path / "papers")


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<h1>Plan</h1>\n<p>a <strong>bold </strong>&amp; <em>x</em><br>b</p>", "# Plan\n\na **bold** & *x*  \nb"),
        (
            "<p>a</p><ul><li><p>b</p><ol><li>c</li><li>d</li></ol></li><li>e</li></ul><p>f</p>",
            "a\n\n- b\n  1. c\n  2. d\n- e\n\nf",
        ),
        ("<p>a</p><blockquote><p>b</p><p>c</p></blockquote><p>d</p>", "a\n\n> b\n>\n> c\n\nd"),
        (
            '<pre>a  *b\nc</pre><p><span class="math">$a_{1}*b$</span> 2*3 <code>_x</code></p>',
            "```\na  *b\nc\n```\n\n$a_{1}*b$ 2\\*3 `_x`",
        ),
        ('<p><a href="https://x.org/a b">here</a><img src="x"> &lt;b&gt;</p>', "[here](https://x.org/a%20b) \\<b>"),
        (
            "<table><tr><th><p>a</p></th><th>b</th></tr><tr><td>1|2</td><td></td></tr></table>",
            "| a | b |\n| --- | --- |\n| 1\\|2 | |",
        ),
        ("<p>open <b>for ever<![x", "open for ever\\<![x"),
    ],
)
def test_a_note_becomes_markdown(html, markdown):
    assert markdown_of(html) == markdown


def test_a_note_is_named_by_its_first_line():
    assert title_of("<h1>On <em>2*3</em></h1><p>More</p>") == "On 2*3"
