"""`FUZZ_SCALE` multiplies the number of inputs, and `FUZZ_SEED` chooses others. `-s` shows how many each target got."""

import os
import traceback
from collections import Counter
from random import Random

import pytest

from khive_desktop import KhiveError


def is_clear(error):
    return isinstance(error, KhiveError) and error.code not in ("internal", "storage") and error.reason.strip()


@pytest.fixture
def fuzz(request, tmp_path, monkeypatch):
    """`fuzz(count, make, attempt)` tries that many inputs, and fails with the shortest one for each distinct fault."""
    monkeypatch.chdir(tmp_path)

    def run(count, make, attempt):
        faults, outcomes = {}, Counter()
        for number in range(int(count * float(os.environ.get("FUZZ_SCALE", "1")))):
            given = make(Random(f"{os.environ.get('FUZZ_SEED', '')} {request.node.name} {number}"))
            try:
                attempt(given)
                outcomes["accepted"] += 1
            # A panic in a library written in Rust is no Exception.
            except BaseException as error:
                if isinstance(error, KeyboardInterrupt):
                    raise
                if is_clear(error):
                    outcomes["refused"] += 1
                    continue
                frames = traceback.extract_tb(error.__traceback__)
                place = " < ".join(f"{each.filename.rpartition('/')[2]}:{each.lineno}" for each in frames[:-5:-1])
                told = f"{error!a:.400}\n  from input {number}: {given!a:.900}"
                faults[place] = min(told, faults.get(place, told), key=len)
        print(f"\n{request.node.name}: {dict(outcomes)}")
        if faults:
            pytest.fail("\n".join(f"{place}\n  {told}" for place, told in faults.items()), pytrace=False)
        assert outcomes["accepted"], "no input got past the first checks"

    return run
