import os

import pytest

from khive_desktop.host.settings import Settings


@pytest.mark.unix
def test_a_store_whose_name_is_not_utf_8_is_only_left_out_of_the_recent_ones(tmp_path):
    settings = Settings()
    for name in (b"graph.khive", b"caf\xe9.khive"):
        settings.note_opened(tmp_path / os.fsdecode(name))
    settings.theme = "dark"
    settings.save()
    assert Settings.load() == Settings(recent_stores=[tmp_path / "graph.khive"], theme="dark")
