import json

import numpy as np
import pytest

from khive_desktop.search import models


@pytest.fixture
def khive(khive, hub):
    return lambda *args, **options: khive(*args, **hub.variables | options)


def found(khive, query, **options):
    (entry,) = json.loads(khive("request", f'search(kind="entity", query="{query}")', **options).stdout)["results"]
    return [hit["title"] for hit in entry["result"]], entry["arm_participation"]["vector"]["status"]


def test_only_reindex_fetches_the_model_and_only_once(khive, kg, hub):
    kg.entities("Cat", "Volcano")
    assert (found(khive, "feline"), hub.requests) == (([], "skipped"), [])
    done = khive("reindex", "--json", HF_TOKEN="private")
    assert (json.loads(done.stdout), done.stderr) == ({"model": models.DEFAULT, "downloaded": True, "embedded": 2}, "")
    assert not any("private" in str(request.headers) for request in hub.requests)
    hub.requests.clear()
    assert found(khive, "feline") == (["Cat"], "ran")
    kg.entity("Violin")
    assert khive("reindex").stdout.startswith("Embedded 1 record.")
    assert khive("reindex", "--all").stdout.startswith("Embedded 3 records.")
    assert hub.requests == []


def test_a_damaged_model_is_fetched_again(khive, model_folder):
    models.copy(model_folder, models.default_folder())
    (models.default_folder() / "tokenizer.json").write_text("{")
    assert json.loads(khive("reindex", "--json").stdout)["downloaded"]


def test_a_failed_or_spoilt_download_says_why_and_leaves_no_model(khive, hub):
    hub.altered = lambda content: content[:1000]
    assert "checksums" in khive("reindex", status=1).stderr
    hub.refusal = 403
    assert "could not be downloaded" in khive("reindex", status=1).stderr
    assert list(models.default_folder().parent.iterdir()) == []


def test_a_folder_needs_no_network_and_nothing_is_left_in_the_clear(khive, kg, hub, model_folder, store_path, tmp_path):
    marker = "zyxqwvut"
    kg.entity(marker)
    kg.note(marker)
    folders = ("HOME", "TMPDIR", *(f"XDG_{name}_HOME" for name in ("CONFIG", "DATA", "STATE", "CACHE")))
    private = dict.fromkeys(folders, tmp_path) | {"ORT_DISABLE_TELEMETRY": None}
    khive("reindex", "--model-folder", model_folder, **private)
    assert (found(khive, marker, **private), hub.requests) == (([marker], "ran"), [])
    # Nothing else at all: no index, and no device id of onnxruntime's.
    assert {path.name for path in tmp_path.rglob("*") if path.is_file()} == {"model_quantized.onnx", "tokenizer.json"}
    (vector,) = kg.read(lambda reader: reader.db.execute("SELECT vector FROM vectors").fetchone())
    secrets = (marker.encode(), vector[:16], np.frombuffer(vector, "<f2").astype("<f4").tobytes()[:16])
    on_disk = b"".join(path.read_bytes() for path in store_path.parent.iterdir())
    assert not any(secret in on_disk for secret in secrets)
