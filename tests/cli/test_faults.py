"""What a command says of a full disk and of damaged files. tests/stress tries these at many more places."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.packs.client import Client
from tests.serve.agent import PROGRAM
from tests.stress.faults import damage_a_long_text, files_limited_to, flip


@pytest.fixture
def table(tmp_path):
    """Large enough for the import to go to a child process."""
    (path := tmp_path / "people.csv").write_text("name,about\n" + "".join(f"P{n},{n:0999}\n" for n in range(1000)))
    return path


def test_a_damaged_text_is_refused_and_the_rest_is_still_read(khive, store_path, store_key, tmp_path):
    damage_a_long_text(store_path, store_key)
    tides, moon = json.loads(khive("request", '[get(id="Tides"), get(id="Moon")]', status=1).stdout)["results"]
    assert "damaged" in tides["error"]["message"]
    assert moon["result"]["name"] == "Moon"
    (earlier := tmp_path / "out.graphml").write_text("An earlier export")
    assert "damaged" in khive("export", earlier, status=1).stderr
    assert earlier.read_text() == "An earlier export"


def test_a_damaged_first_page_is_no_wrong_passphrase(khive, store_path):
    flip(store_path, 2000)
    assert "damaged or cut short; go back to a backup" in khive("history", status=1).stderr


@pytest.mark.usefixtures("lasting_log")
def test_a_damaged_log_is_left_alone_until_the_owner_does_without_it(khive, store_path, store_key, tmp_path):
    with Client(store_path, store_key) as kg:
        kg.entity("Saved")
        kg.restart()
        kg.entities("Only", "in the log")
        subprocess.run(["cp", "-rT", store_path.parent, tmp_path], check=True)
    crashed, log = tmp_path / store_path.name, Path(f"{tmp_path / store_path.name}-wal")
    flip(log, 1000)
    damaged = log.read_bytes()
    assert "graph.khive-wal, which holds the latest changes" in khive("history", KHIVE_DB=crashed, status=1).stderr
    assert log.read_bytes() == damaged
    khive("restore", "--without-log", KHIVE_DB=crashed)
    with Client(crashed, store_key) as kg:
        assert kg.names() == ["Saved"]


def test_an_import_past_a_limit_on_file_size_changes_nothing(khive, store_path, store_key, table):
    with files_limited_to(1_200_001):
        assert "it is full, over a limit or failing" in khive("import", table, status=1).stderr
    with Client(store_path, store_key) as kg:
        assert kg.history()["steps"] == []


def test_an_import_onto_a_full_disk_changes_nothing_and_reading_goes_on(environment, store_path, table, tmp_path):
    private = ["unshare", "-Urm", "sh", "-c"]
    mount = "mount -t tmpfs -o size=1m none disk"
    (tmp_path / "disk").mkdir()
    trial = [*private, f'{mount} && "$1" -V', "sh", PROGRAM[0]]
    if not shutil.which("unshare") or subprocess.run(trial, cwd=tmp_path, check=False).returncode:
        pytest.skip("this system lets no user mount a small disk")
    script = f"""
        {mount} && cp "$KHIVE_DB" disk/graph.khive && export KHIVE_DB=disk/graph.khive
        "$@" import people.csv
        head -c 1m /dev/zero > disk/filler 2> /dev/null
        "$@" history
    """
    done = subprocess.run(
        [*private, script, "sh", *PROGRAM], cwd=tmp_path, env=environment, capture_output=True, text=True, check=False
    )
    assert "the disk is full, so nothing was changed; make room and try again" in done.stderr
    assert done.stdout == "Nothing has been done yet.\n", done.stderr
