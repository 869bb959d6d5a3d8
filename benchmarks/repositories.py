"""A digest takes time in proportion to the history, in one step or call by call."""

import asyncio
import subprocess
import time
from pathlib import Path

from benchmarks.stores import scratch_folder
from benchmarks.verdicts import Figure, print_table
from khive_desktop.host.boot import boot
from khive_desktop.store import file

_SMALL, _LARGE = 10_000, 40_000
_COMMIT = "commit refs/heads/main\ncommitter A <a@example.org> {0} +0000\ndata <<END\nChange {0}\nEND\n"


def _repository(folder: Path, commits: int) -> Path:
    subprocess.run(["git", "init", "--quiet", "--initial-branch=main", folder], check=True)
    history = "".join(map(_COMMIT.format, range(commits))).encode()
    subprocess.run(["git", "-C", folder, "fast-import", "--quiet"], input=history, check=True)
    return folder


async def _seconds_to_digest(source: Path, *, until_done: bool) -> float:
    path = source.with_name(f"{source.name}-{until_done}.khive")
    with boot(path, file.create(path, "a benchmark's passphrase")) as registry:
        started = time.perf_counter()
        while not (await registry.dispatch("git.digest", {"source": str(source), "until_done": until_done}))["done"]:
            pass
        return time.perf_counter() - started


def main() -> None:
    figures = []
    with scratch_folder() as folder:
        sources = [_repository(folder / str(commits), commits) for commits in (_SMALL, _LARGE)]
        for way, until_done in (("as one step", True), ("500 a call", False)):
            small, large = (asyncio.run(_seconds_to_digest(source, until_done=until_done)) for source in sources)
            figures += [
                Figure(f"{_SMALL:,} commits, {way}", small, "s"),
                Figure(f"{_LARGE:,} commits, {way}", large, "s"),
                Figure("  time a commit, large over small", large / _LARGE / (small / _SMALL), "x", at_most=1.5),
            ]
    print_table("Importing git history", figures)


if __name__ == "__main__":
    main()
