"""Real git repositories, made for a test."""

import json
import os
import subprocess

_ENVIRONMENT = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"} | {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "Ada"), ("EMAIL", "ada@example.org"), ("DATE", "2026-03-01T09:00:00+01:00"))
}


def uuid(number):
    return f"00000000-0000-0000-0000-{number:012x}"


def entity(number, name, **fields):
    return {"id": uuid(number), "kind": "concept", "name": name} | fields


def edge(number, source, target, relation="extends", **fields):
    return {"edge_id": uuid(number), "source": uuid(source), "target": uuid(target), "relation": relation} | fields


class Repository:
    def __init__(self, folder, *options):
        self.folder, self.path, self.kg = folder, str(folder), folder / ".khive" / "kg"
        if not folder.exists():
            folder.mkdir()
            self.git("init", "--initial-branch=main", "--template=", *options)

    def git(self, *arguments, given=None):
        ours = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")} | _ENVIRONMENT
        done = subprocess.run(
            ["git", *map(str, arguments)], cwd=self.folder, env=ours, input=given, capture_output=True, check=False
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.decode().strip()

    def commit(self, *messages):
        for message in messages:
            self.git("add", "--all")
            self.git("commit", "--allow-empty", "--message", message)
        return self.git("rev-parse", "HEAD")

    def grow(self, count):
        """A first history of many commits, quickly."""
        one = "commit refs/heads/main\ncommitter Ada <ada@example.org> {0} +0000\ndata <<END\nChange {0}\nEND\n"
        self.git("fast-import", given="".join(map(one.format, range(count))).encode())

    def clone(self, folder, *options):
        self.git("clone", *options, self.folder.as_uri(), folder)
        return Repository(folder)

    def write_graph(self, entities, edges=()):
        self.kg.mkdir(parents=True, exist_ok=True)
        for name, records in (("entities", entities), ("edges", edges)):
            (self.kg / f"{name}.ndjson").write_text("".join(json.dumps(each) + "\n" for each in records))

    def publish(self, entities, edges=()):
        self.write_graph(entities, edges)
        return self.commit("Publish")

    def files(self):
        """All that is under `.khive`."""
        found = (self.folder / ".khive").rglob("*")
        return {str(path.relative_to(self.folder)): path.is_file() and path.read_bytes() for path in found}


def stand_in(path, script):
    """A program for git to start, or to stand in for git."""
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o700)
    return path
