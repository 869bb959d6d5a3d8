import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import khive_desktop

DOCS = Path(__file__).parents[2] / "docs"
MANUAL = "".join((DOCS / "reference" / name).read_text("utf-8") for name in ("library.md", "packs.md"))
FIRST_CALLS, A_PACK, _A_FRAGMENT = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)


@pytest.mark.parametrize("example", [FIRST_CALLS, A_PACK], ids=["first calls", "a pack"])
def test_the_manuals_examples_run_without_qt(example, tmp_path):
    shutil.copy(DOCS / "example-pack" / "khive_kitchen.py", tmp_path)
    script = "import sys; sys.path.append('.')\n" + example + "\nimport sys\nassert 'PySide6' not in sys.modules"
    subprocess.run([sys.executable, "-W", "error", "-c", script], cwd=tmp_path, check=True)


def test_every_public_name_exists_and_the_manual_covers_it():
    assert [getattr(khive_desktop, name).__name__ for name in khive_desktop.__all__] == khive_desktop.__all__
    assert [name for name in khive_desktop.__all__ if not re.search(f"`{name}[`(]", MANUAL)] == []
