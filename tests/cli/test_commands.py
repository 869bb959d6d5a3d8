import json
import os
import pty
import re
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from khive_desktop import open_store
from khive_desktop.cli.main import app


def test_each_command_prints_one_json_value_and_loads_no_qt(khive, tmp_path):
    def result(*args):
        done = khive("--db", "new.khive", *args, "--json", KHIVE_PASSPHRASE=secret, PYTHONPROFILEIMPORTTIME=1)
        assert "khive_desktop.store" in done.stderr
        assert not re.search("PySide6|numpy", done.stderr)
        return json.loads(done.stdout)

    (tmp_path / "links.csv").write_text("source,target\nAda,Gödel\nAda,Ada\n", "utf-8")
    secret = "a passphrase"
    secret = result("init")["recovery_key"]
    report = result("import", "links.csv", "--kind", "person")
    assert report["edges"] == {"read": 2, "added": 1, "updated": 0, "unchanged": 0, "folded": 0, "skipped": 1}
    assert [(problem["file"], problem["line"]) for problem in report["problems"]] == [("links.csv", 3)]
    assert [result(command)["undone"] for command in ("undo", "redo")] == [True, False]
    assert [step["kind"] for step in result("history")["steps"]] == ["redo", "undo", "change"]
    assert result("request", 'get(id="Gödel")')["results"][0]["result"]["kind"] == "person"
    assert result("export", "out.json")["entities"] == 2


def test_text_is_for_people_and_sends_no_control_characters_to_the_terminal(kg, khive, tmp_path):
    kg.entity("A\x1b[2J")
    (tmp_path / "people.csv").write_text("id,name\n1,Ada\n2\n")
    assert khive("import", "people.csv", "--dry-run").stdout.splitlines() == [
        "Entities: 2 read, 1 added, 0 updated, 0 unchanged, 0 folded, 1 skipped",
        "Edges: 0 read, 0 added, 0 updated, 0 unchanged, 0 folded, 0 skipped",
        "people.csv:3: the header has 2 columns but the row has 1",
        "This was a dry run: nothing was written.",
    ]
    assert khive("undo", "1").stdout == "Undid step 1: Add “A\\x1b[2J”\n"
    assert khive("history").stdout.endswith("owner   Add “A\\x1b[2J” (undone)\n")


def test_a_part_is_found_and_taken_back(kg, khive):
    kg.tag(ids=kg.entities("Ada", "Kurt"), add=["read"])
    assert khive("history", "--find", "tag kurt").stdout.endswith("Tag 2 records\n        part 2: Tag “Kurt”\n")
    assert khive("undo", "3", "--part", "2").stdout == "Undid part 2 of step 3: Tag “Kurt”\n"
    assert khive("history", "--step", "3").stdout.endswith("Tag “Ada”\n        part 2: Tag “Kurt” (undone)\n")


def test_a_request_with_a_failed_operation_prints_its_envelope_and_fails(kg, khive):
    operations = '[create(kind="person", name="Gödel"), nope()]'
    done = khive("request", "-", "--actor", "ada", stdin=operations, status=1, PYTHONIOENCODING="ascii")
    assert kg.names() == ["Gödel"]
    assert json.loads(done.stdout)["summary"] == {"total": 2, "succeeded": 1, "failed": 1, "aborted": 0}
    assert [(step["actor"], step["origin"]) for step in kg.history()["steps"]] == [("actor:ada", "owner")]


@pytest.mark.parametrize(
    ("args", "variables", "cause"),
    [
        (["history"], {"KHIVE_PASSPHRASE": "wrong"}, "wrong passphrase"),
        (["history"], {"KHIVE_PASSPHRASE": None}, "set KHIVE_PASSPHRASE"),
        (["history"], {"KHIVE_DB": None}, "khive-desktop init"),
        (["history", "--db", __file__], {}, "not a khive store"),
        (["init"], {}, "already exists"),
        (["init", "--remember", "--db", "new.khive"], {}, "no secure keyring"),
        (["undo"], {}, "nothing to undo"),
        (["import", "missing.csv"], {}, "no file missing.csv"),
        (["request", "stats("], {}, "position|character|end"),
        (["request", "stats()", "--pack", "desktop"], {}, "desktop requires kg"),
    ],
)
def test_a_refusal_has_status_1_and_one_line_that_names_the_cause(khive, tmp_path, args, variables, cause):
    done = khive(*args, "--json", status=1, **variables)
    assert re.fullmatch(f"khive-desktop: .*({cause}).*\n", done.stderr)
    assert re.search(cause, json.loads(done.stdout)["error"]["message"])
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("args", [["imprt"], ["import"], ["undo", "last"], ["history", "--colour"]])
def test_wrong_usage_has_status_2(khive, args):
    assert "Usage:" in khive(*args, status=2).stderr


@contextmanager
def on_a_terminal(environment, *args):
    """Gives the process, and a function that waits for a text on its screen and then types."""
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "khive_desktop", *args]
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen(command, env=environment, start_new_session=True, **streams) as process:
        os.close(theirs)

        def answer(awaited, typed=""):
            screen = b""
            with suppress(OSError):
                while awaited.encode() not in screen:
                    screen += os.read(ours, 4096)
            assert awaited.encode() in screen
            if typed:
                os.write(ours, typed.encode())
            return screen.decode()

        try:
            yield process, answer
        finally:
            os.close(ours)


def test_a_terminal_asks_twice_for_a_new_passphrase_and_does_not_show_it(environment, tmp_path):
    del environment["KHIVE_PASSPHRASE"]
    with on_a_terminal(environment, "init", "--db", tmp_path / "new.khive") as (process, answer):
        answer("New passphrase: ", "sesame\n")
        assert "sesame" not in answer("Once more: ", "sesame\n") + answer("Recovery key: ")
        assert process.wait() == 0
    open_store(tmp_path / "new.khive", "sesame").close()


def test_ctrl_c_stops_an_import_and_says_that_nothing_changed(kg, environment, tmp_path):
    (tmp_path / "many.csv").write_text("name\n" + "".join(f"n{n}\n" for n in range(100_000)))
    with on_a_terminal(environment, "import", tmp_path / "many.csv") as (process, answer):
        answer("Reading many.csv")
        process.send_signal(signal.SIGINT)
        answer("stopped; nothing was changed")
        assert process.wait() == 1
    assert kg.contents() == {}


def test_an_import_of_edges_asks_whose_ids_they_use(khive, kg, environment, tmp_path):
    for name, text in (("a", "id,name\n0,Ana\n1,Tom"), ("b", "id,name\n0,Mars\n1,Venus"), ("edges", "from,to\n0,1")):
        (tmp_path / f"{name}.csv").write_text(text)
    khive("import", "a.csv"), khive("import", "b.csv")
    [choice] = [line for line in khive("import", "edges.csv", status=1).stderr.splitlines() if "a.csv" in line]
    with on_a_terminal(environment, "import", tmp_path / "edges.csv") as (process, answer):
        answer("Ends from: ", "what\n")
        answer("Type one of", choice.split()[0] + "\n")
        answer("1 added")
        assert process.wait() == 0
    assert kg.triples() == [("Ana", "links_to", "Tom")]


def test_the_manual_names_every_command():
    manual = (Path(__file__).parents[2] / "docs" / "reference" / "command-line.md").read_text("utf-8")
    commands = [info.name or info.callback.__name__ for info in app.registered_commands]
    assert [name for name in commands if f"`{name}" not in manual] == []
