"""Every verb, command and menu item is used under strace. None leaves the marker in a file, or uses the network."""

import json
import os
import re
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from tests.repositories import Repository
from tests.stress.tracing import MARKER, Traced, holds_marker

# What is written and then removed cannot be searched, so it must be a file that is known to hold no text in the clear.
_MAY_BE_GONE = re.compile(
    r"(\.new-\w+\.khive|\.khive-draft-[\w-]+|.*\.khive|[0-9a-f]{32})(-wal|-shm|-journal|-serving|-locked)?"  # stores
    r"|model_quantized\.onnx|tokenizer\.json|\w+\.pid|backups\.\d+|backups\.json\.\w+"
    r"|\.config|.*\.cache-\d+.*|CACHEDIR\.TAG.*"  # fonts
    r"|[a-z0-9_]{8}"  # Python's trial of the temporary folder
)


@pytest.fixture
def traced(tmp_path_factory, hub):
    """A download that nobody asked for would go to the test's own hub. The path is short, for a socket's sake."""
    return Traced(tmp_path_factory.mktemp("t"), **hub.variables)


@pytest.mark.parametrize("tour", ["verbs", "commands", "window"])
def test_no_feature_leaves_the_marker_or_uses_the_network(tour, traced, model_folder, display):
    traced.environment |= {name: os.environ[name] for name in ("DISPLAY", "QT_QPA_PLATFORM")}
    done = traced.run(f"tests.stress.tours.{tour}", model_folder)
    assert traced.network_calls() == []
    assert traced.in_the_clear() == []
    # A desktop keeps a window's standard error in its log.
    assert not holds_marker(done.stderr)
    written = {path for path in traced.written() if not ("__pycache__" in path.parts or path.is_char_device())}
    assert any(path.name == "graph.khive-wal" for path in written)
    assert [path for path in written if path.name.startswith("QtProject")] == []
    assert [path for path in written if not path.is_relative_to(traced.home)] == []
    assert [path for path in written if not path.exists() and not _MAY_BE_GONE.fullmatch(path.name)] == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_the_search_finds_the_marker_in_a_file_and_in_a_name(tmp_path, encoding):
    traced = Traced(tmp_path)
    (traced.home / "cache").write_bytes(b"\0" + MARKER.title().encode(encoding))
    (traced.home / f"{MARKER}.lock").mkdir()
    assert sorted(path.name for path in traced.in_the_clear()) == ["cache", f"{MARKER}.lock"]


def ports_called(traced):
    calls = [line for line in traced.network_calls() if "connect(" in line]
    assert all('"127.0.0.1"' in line for line in calls)
    return {int(re.search(r"htons\((\d+)\)", line)[1]) for line in calls}


def test_the_download_of_the_model_is_seen(traced, hub):
    done = traced.run("khive_desktop", "reindex", "--db", ":memory:", "--json")
    assert json.loads(done.stdout)["downloaded"]
    assert ports_called(traced) == {hub.server_port}


def test_a_fetch_is_seen(traced, tmp_path):
    """It is git that connects, so this shows that children are traced. The server has nothing to give."""
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            ours, url = Repository(traced.chosen / "ours"), f"http://127.0.0.1:{server.server_port}/theirs"
            traced.environment["no_proxy"] = "127.0.0.1"
            traced.run("khive_desktop", "fetch", "theirs", "--url", url, "--repo", ours.path, "--db=:memory:", status=1)
        finally:
            server.shutdown()
    assert ports_called(traced) == {server.server_port}
