"""Runs every command on a store that holds the marker. Each is forked from here, which saves importing each time."""

import json
import multiprocessing
import os
import resource
import sys
from pathlib import Path

import typer

import khive_desktop.host.programs  # noqa: F401
from khive_desktop.cli.main import app, main
from khive_desktop.formats.registry import WRITERS
from khive_desktop.store import keys
from tests.repositories import Repository, entity
from tests.stress.tracing import MARKER, holds_marker

# The window has a tour of its own.
used = {"open"}
keys._ARGON2_PASSES, keys._ARGON2_KIB = 1, 64
os.environ.update(KHIVE_PASSPHRASE=MARKER, KHIVE_NEW_PASSPHRASE=MARKER.upper())
resource.setrlimit(resource.RLIMIT_CORE, [resource.getrlimit(resource.RLIMIT_CORE)[1]] * 2)


class Command:
    def __init__(self, *words, log=None):
        used.add(words[0])
        (read, told), (heard, said) = os.pipe(), os.pipe()

        def run():
            for ours, usual in ((read, 0), (said, 1), *([(log.fileno(), 2)] if log else ())):
                os.dup2(ours, usual)
            os.close(told)
            sys.stdin, sys.argv[1:] = os.fdopen(0), map(str, words)
            main()

        self.words, self.process = words, multiprocessing.get_context("fork").Process(target=run)
        self.process.start()
        os.close(read), os.close(said)
        self.input, self.output = os.fdopen(told, "w", buffering=1), os.fdopen(heard)

    def end(self):
        self.input.close()
        with self.output:
            said = self.output.read()
        self.process.join()
        assert self.process.exitcode == 0, (self.words, said)
        return said


def khive(*words):
    return Command(*words).end()


def serve_an_agent():
    """Clients keep a server's standard error in a file."""
    request = {"name": "request", "arguments": {"ops": f'[memory.remember(content="{MARKER}"), get(id="{MARKER}s")]'}}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "tour", "version": "1"}}
    with (Path.home() / "agent.log").open("w") as log:
        daemon = Command("daemon", "--log", "debug", log=log)
        daemon.output.readline()
        assert resource.prlimit(daemon.process.pid, resource.RLIMIT_CORE)[0] == 0
        server = Command("mcp", "--log", "debug", log=log)
    for number, (method, params) in enumerate((("initialize", hello), ("tools/call", request))):
        print(json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params}), file=server.input)
        assert "result" in json.loads(answer := server.output.readline())
    assert "memory.remember" in answer
    server.end()
    daemon.process.terminate()
    daemon.end()


def use_repositories():
    theirs, ours = Repository(Path("theirs").absolute()), Repository(Path("ours").absolute())
    theirs.publish([entity(1, f"{MARKER} remote")])
    khive("digest", theirs.path)
    khive("export", ours.path, "--format", "ndjson")
    khive("status", ours.path), khive("sync", ours.path)
    khive("add-remote", MARKER, theirs.path, "--repo", ours.path)
    khive("remotes", "--repo", ours.path)
    for command in ("fetch", "import-remote", "remove-remote"):
        khive(command, MARKER, "--repo", ours.path)


Path(f"{MARKER}.csv").write_text(f"source,target\n{MARKER},{MARKER.upper()} too\n")
Path("vault").mkdir()
Path("vault", f"{MARKER} page.md").write_text(f"[[{MARKER}]] ![](http://127.0.0.1:9/{MARKER}.png)")
khive("init")
khive("import", f"{MARKER}.csv")
khive("watch", "vault", "--once")
khive("request", f'create(kind="note", content="{MARKER}") | search(kind="note", query="{MARKER}")')
khive("undo"), khive("redo"), khive("duplicates"), khive("validate"), khive("collect")
for name in WRITERS:
    khive("export", f"out-{name}", "--format", name)
khive("measures", "out-measures.csv")
khive("render", "out.svg", "--around", f"{MARKER} page", "--positions", "out.csv")
use_repositories()
serve_an_agent()
khive("reindex", "--model-folder", sys.argv[1])
khive("backup", "--auto"), khive("backups"), khive("check")
khive("backup", copy := Path.home() / "copy.khive")
assert not holds_marker(copy.read_bytes())
khive("restore", copy)
assert MARKER in khive("history")
khive("passphrase")
left_out = set(typer.main.get_command(app).commands) - used
assert not left_out, f"use these commands in {__file__}: {left_out}"
