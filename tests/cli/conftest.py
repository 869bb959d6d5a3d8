import os
import subprocess
import sys

import pytest


@pytest.fixture
def environment(store_path, store_key):
    return os.environ | {"KHIVE_DB": str(store_path), "KHIVE_PASSPHRASE": store_key.recovery_key}


@pytest.fixture
def khive(environment, tmp_path):
    """Runs the command in `tmp_path` and checks its exit status. A variable given as `None` is unset."""

    def run(*args, status=0, stdin="", **variables):
        done = subprocess.run(
            [sys.executable, "-m", "khive_desktop", *args],
            env={name: str(value) for name, value in (environment | variables).items() if value is not None},
            cwd=tmp_path,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run
