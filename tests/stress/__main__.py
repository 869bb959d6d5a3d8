"""`make stress`: kills and full disks in every scenario, and damaged files. It prints the figures of the manual."""

import argparse
import logging
import multiprocessing
import os
import random
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from khive_desktop.store import keys
from tests.stress import scenarios
from tests.stress.damage import OUTCOMES, damage_everything
from tests.stress.stopping import Run

_STOPS = {"timer": "Kills by timer", "call": "Kills at a call", "full_disk": "Full disks", "whole": "Found done"}


def stop_often(make, folder, seed, kills, full_disks):
    run = Run(scenarios.set_up(make, folder, seed), random.Random(f"{seed} {make.__name__}"))
    for way in [*((Run.call, Run.timer) * kills)[:kills], *[Run.full_disk] * full_disks]:
        assert any(run.stop(way) for _ in range(50)), "the stops keep missing"
    run.tidy()
    print(f"{make.__name__}: sound", file=sys.stderr)
    return run.tally


def table(corner, tally, headings):
    rows = {kind: [tally[kind, column] for column in headings] for kind in dict.fromkeys(kind for kind, _ in tally)}
    rows["all"] = map(sum, zip(*rows.values(), strict=True))
    lines = [[corner, *headings.values()], ["---"] * (len(headings) + 1), *([kind, *row] for kind, row in rows.items())]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines) + "\n"


def stress(folder, options):
    shares = {getattr(scenarios, name): 1 for name in options.only} or scenarios.SCENARIOS

    def parts(share):
        return (-(-total * share // sum(shares.values())) for total in (options.kills, options.full_disks))

    with ProcessPoolExecutor(options.jobs, multiprocessing.get_context("fork")) as pool:
        stops = [pool.submit(stop_often, make, folder, options.seed, *parts(share)) for make, share in shares.items()]
        damages = options.damages and pool.submit(damage_everything, folder, options.seed, options.damages)
    failures = []
    for corner, runs, headings in (("Stopped in", stops, _STOPS), ("Damage", [damages] if damages else [], OUTCOMES)):
        failures += [run.exception() for run in runs if run.exception()]
        if tally := sum((run.result() for run in runs if not run.exception()), Counter()):
            print(table(corner, tally, headings))
    if failures:
        raise ExceptionGroup("the store did not hold", failures)


def main():
    parser = argparse.ArgumentParser(prog="make stress", description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--full-disks", type=int, default=200)
    parser.add_argument("--damages", type=int, default=50, help="of each kind")
    parser.add_argument("--only", action="append", default=[], metavar="SCENARIO")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    for name in [name for name in os.environ if name.startswith("KHIVE_")]:
        del os.environ[name]
    os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
    # A damaged store says that its audit rows cannot be written.
    logging.getLogger("khive_desktop.store.store").setLevel(logging.ERROR)
    # At its real cost, deriving keys would take most of the time and draw most of the kills. It touches no file.
    keys._ARGON2_PASSES, keys._ARGON2_KIB = 1, 64
    with tempfile.TemporaryDirectory(prefix="khive-stress-") as folder:
        os.environ["XDG_STATE_HOME"] = os.environ["XDG_RUNTIME_DIR"] = folder
        stress(Path(folder).resolve(), options)


main()
