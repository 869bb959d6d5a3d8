import csv
import json
import os
import subprocess
import sys
from xml.etree import ElementTree


def render(store_path, store_key, *args):
    environment = {name: value for name, value in os.environ.items() if name not in ("DISPLAY", "QT_QPA_PLATFORM")}
    command = [sys.executable, "-m", "khive_desktop", "render", *args, "--db", store_path, "--json"]
    done = subprocess.run(
        command, env=environment | {"KHIVE_PASSPHRASE": store_key.recovery_key}, capture_output=True, check=False
    )
    return done.returncode, json.loads(done.stdout)


def test_it_draws_everything_or_a_neighbourhood_with_no_display(kg, store_path, store_key, tmp_path):
    made = [kg.create(kind="concept", name=name) for name in ("Heat", "Entropy", "Elsewhere")]
    kg.link(source_id=made[1]["id"], target_id=made[0]["id"], relation="extends")
    status, drawn = render(store_path, store_key, tmp_path / "all.png", "--positions", tmp_path / "at.csv")
    assert (status, drawn["nodes"], drawn["edges"]) == (0, 3, 1)
    assert (tmp_path / "all.png").read_bytes().startswith(b"\x89PNG")
    rows = list(csv.DictReader((tmp_path / "at.csv").read_text().splitlines()))
    assert {row["id"] for row in rows} == {entity["id"] for entity in made}
    assert len({(float(row["x"]), float(row["y"])) for row in rows}) == 3

    assert render(store_path, store_key, tmp_path / "near.svg", "--around", "heat")[1]["nodes"] == 2
    words = "".join(ElementTree.parse(tmp_path / "near.svg").getroot().itertext())
    assert "Entropy" in words
    assert "Elsewhere" not in words


def test_it_refuses_an_unknown_name_and_writes_nothing(store_path, store_key, tmp_path):
    status, reply = render(store_path, store_key, tmp_path / "out.png", "--around", "Nobody")
    assert (status, reply["error"]["code"], list(tmp_path.iterdir())) == (1, "not_found", [])
