"""The package as users get it: built from the committed files, and run away from the checkout."""

import os
import shutil
import site
import subprocess
import sys
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[1]
OPEN_THE_SAMPLE = """
import asyncio, sys
from importlib.metadata import distribution
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

app = QApplication([])

def look():
    for window in app.topLevelWidgets():
        bench = getattr(window, "workbench", None)
        if bench and not bench.session.view.awaits_layout:
            timer.stop()
            home = sys.modules["khive_desktop"].__file__
            print(home, bench.status.counts.text(), window.windowIcon().isNull(), sep="|")
            window.close()

timer = QTimer(interval=20, timeout=look)
timer.start()
sys.argv[1:] = ["--sample"]
distribution("khive-desktop").entry_points["khive-desktop"].load()()
"""


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False, **options)
    assert done.returncode == 0, done.stderr
    return done


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The files that git would have, as they are now."""
    copy = tmp_path_factory.mktemp("repository")
    for name in run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=CHECKOUT).stdout.splitlines():
        if (CHECKOUT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, copy / name)
    for command in ("init", "add .", "-c user.name=test -c user.email=test@example.org commit --no-gpg-sign -m copy"):
        run("git", *command.split(), cwd=copy)
    return copy


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_installed_copy_opens_the_sample(way, repository, tmp_path, display):
    source, installed = f"git+{repository.as_uri()}", tmp_path / "installed"
    if way == "wheel":
        run(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, repository)
        (source,) = tmp_path.glob("*.whl")
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--no-build-isolation", "--target", installed, source)
    # With -S the checkout's editable install is not loaded, and only its dependencies are on the path.
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(installed), *site.getsitepackages()])}
    done = run(sys.executable, "-S", "-c", OPEN_THE_SAMPLE, cwd=tmp_path, env=environment)
    home, counts, lacks_icon = done.stdout.strip().split("|")
    assert Path(home).is_relative_to(installed)
    assert counts.startswith("151 entities")
    assert (lacks_icon, done.stderr) == ("False", "")
