"""The upgrade completes the erasures of earlier formats, which left text in the history of merges."""

import json
from contextlib import suppress

from khive_desktop import KhiveError
from khive_desktop.store import checking
from tests.packs.client import Client
from tests.packs.desktop.traces import file_holding, tables_holding
from tests.store.released.erasing import MARKER
from tests.store.released.making import FOLDER
from tests.store.test_own_tables import copy_of

RECORD = json.loads((FOLDER / "erased-2.json").read_text("utf-8"))


def texts(kg):
    return sorted(note["content"] for note in kg.items("note"))


def test_what_was_erased_before_the_upgrade_is_gone_and_does_not_come_back(tmp_path):
    path, key = copy_of("erased-2", tmp_path)
    assert "changes" in file_holding(path, key, MARKER)
    with Client(path, key, no_embed=True) as kg:
        assert tables_holding(kg, MARKER) == []
        for step in kg.history(limit=1000)["steps"]:
            if step["target"]:
                with suppress(KhiveError):
                    kg.undo(step=step["id"])
        assert tables_holding(kg, MARKER) == []
        assert {"Alone", "Edited", "In a group", "Bystander"} <= set(texts(kg))
    assert checking.is_sound(checking.check(path, key))


def test_a_merge_of_notes_that_stay_can_be_made_again(tmp_path):
    with Client(*copy_of("erased-2", tmp_path), no_embed=True) as kg:
        kg.undo(step=RECORD["unrelated"])
        assert "Kept\n\n---\n\nKept too" in texts(kg)
