import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from tests.folders.vault import Picture, write
from tests.waiting import until
from tests.zotero_folder import Zotero, pdf


def test_once_reads_reports_and_remembers_its_rules(khive, kg, tmp_path):
    write(tmp_path / "v", {"People/Ada.md": "---\n[\n---", "Templates/t.md": "", "b.md": "#firm"})
    first = khive("watch", "v", "--once", "--kind", "People/=person", "--kind", "#firm=org").stdout
    assert all(words in first for words in ("3 pages, 1 problem", "People/Ada.md:", "--ignore '/Templates/'"))
    khive("watch", "v", "--once", "--ignore", "/Templates/")
    write(tmp_path / "v", {"People/Bo.md": ""})
    report = json.loads(khive("watch", "v", "--once", "--json").stdout)
    assert (report["pages"], report["entities"]["added"]) == (3, 1)
    assert {name: e.kind for name, e in kg.read(Picture).entities.items()} == {
        "Ada": "person",
        "Bo": "person",
        "b": "org",
    }
    khive("watch", "v", "--kind", "person", status=2)


def test_a_moved_folder_fails_until_it_is_located(khive, kg, tmp_path):
    write(tmp_path / "v", {"a.md": ""})
    assert json.loads(khive("import", "v", "--json").stdout)["entities"]["added"] == 1
    khive("watch", "v", "--once")
    (tmp_path / "v").rename(tmp_path / "w")
    assert "unavailable" in khive("watch", "v", "--once", status=1).stderr
    assert "no change" in khive("watch", "w", "--once", "--moved-from", "v").stdout
    assert kg.names() == ["a"]


async def test_another_process_follows_the_folder_and_our_hooks_fire(environment, registry, tmp_path):
    root, heard = write(tmp_path / "v", {"a.md": "old"}), []
    registry.runtime.note_mutation_hooks.append(heard.append)
    registry.runtime.store.follow_other_processes()
    command = [sys.executable, "-m", "khive_desktop", "watch", str(root)]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as child:  # noqa: ASYNC220
        try:
            await until(lambda: heard)
            write(root, {"a.md": "new"})
            await until(lambda: len(heard) == 2)
            assert (await registry.dispatch("get", {"id": heard[1]}))["content"] == "new"
            assert "1 updated\n" in iter(child.stdout.readline, "")
        finally:
            child.send_signal(signal.SIGINT if os.name == "posix" else signal.SIGTERM)
    assert child.returncode == 0 or os.name == "nt"


@pytest.mark.parametrize("folders_at_start", [20, 0])
def test_changes_still_arrive_at_the_real_inotify_limit(environment, kg, tmp_path, folders_at_start):
    # The limit is lowered in a user namespace of the command's own, and nowhere else.
    limited = ["unshare", "-Ur", "sh", "-c", 'echo 5 > /proc/sys/user/max_inotify_watches && exec "$@"', "sh"]
    if not shutil.which("unshare") or subprocess.run([*limited, "true"], capture_output=True, check=False).returncode:
        pytest.skip("there are no user namespaces here")
    root = write(tmp_path / "v", {"a.md": ""} | {f"{n}/a.md": "" for n in range(folders_at_start)})
    command = [*limited, sys.executable, "-m", "khive_desktop", "watch", str(root)]
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, env=environment, **output) as child:
        deadline = threading.Timer(60, child.kill)
        deadline.start()
        try:
            lines = iter(child.stdout.readline, "")
            if not folders_at_start:
                assert "Watching\n" in lines
                write(root, {f"{n}/a.md": "" for n in range(20)})
            assert any("max_user_watches" in line for line in lines)
            write(root, {"19/a.md": "new"})
            assert "1 updated\n" in lines
        finally:
            deadline.cancel()
            child.terminate()
    assert kg.read(Picture).texts["19/a.md"] == "new"


@pytest.mark.unix
def test_a_change_whose_event_the_kernel_dropped_still_arrives(environment, kg, tmp_path):
    root = write(tmp_path / "v", {"a.md": "old", "0.log": "", "1.log": ""})
    queue_size = int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())
    command = [sys.executable, "-m", "khive_desktop", "watch", str(root)]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as child:
        # Sooner than the comparison that each minute brings.
        deadline = threading.Timer(50, child.kill)
        deadline.start()
        try:
            lines = iter(child.stdout.readline, b"")
            assert b"Watching\n" in lines
            child.send_signal(signal.SIGSTOP)
            for n in range(queue_size + 100):
                os.utime(root / f"{n % 2}.log")
            write(root, {"a.md": "new"})
            child.send_signal(signal.SIGCONT)
            assert b"1 updated\n" in lines
        finally:
            deadline.cancel()
            child.kill()
    assert kg.read(Picture).texts == {"a.md": "new"}


def test_zotero_is_previewed_imported_and_watched_and_so_is_a_bib(khive, kg, tmp_path):
    zotero = Zotero(tmp_path / "Zotero")
    zotero.stored(zotero.item("paper", "Ng, Al"), "a.pdf", pdf("a"))
    assert "1 PDF (10 bytes) will be copied" in khive("import", "Zotero", "--dry-run").stdout
    assert "1 item (1 item, 1 author, 1 PDF added)" in khive("import", "Zotero").stdout
    zotero.item("another")
    assert "2 items (1 item added)" in khive("watch", "Zotero", "--once").stdout
    (tmp_path / "refs.bib").write_text("@book{a, title={book}}")
    khive("watch", "refs.bib", "--once")
    (tmp_path / "refs.bib").rename(tmp_path / "moved.bib")
    assert "unavailable" in khive("watch", "refs.bib", "--once", status=1).stderr
    assert "no change" in khive("watch", "moved.bib", "--once", "--moved-from", "refs.bib").stdout
    assert kg.names() == ["Al Ng", "another", "book", "paper"]
