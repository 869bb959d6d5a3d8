import json

import pytest

from khive_desktop.formats.reading import read_file
from khive_desktop.formats.records import FileRows, ReadOptions


@pytest.fixture(scope="module")
def rows_of(tmp_path_factory):
    """Reads text, bytes or a JSON value as a file of this name, and gives the rows of all its sheets as one."""
    folder = tmp_path_factory.mktemp("files")

    def read(name, content, **options):
        content = content if isinstance(content, str | bytes) else json.dumps(content, indent=1)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        sheets = read_file(folder / name, ReadOptions(**options))
        whole = FileRows(folder / name, about=sheets[0].checked().about, listed_ends=sheets[0].listed_ends)
        for sheet in sheets:
            for part in ("nodes", "edges", "problems", "warnings"):
                getattr(whole, part).extend(getattr(sheet, part))
        return whole

    return read
