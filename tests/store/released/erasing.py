"""Made `erased-2.*`: a store of format 2 in which notes were merged, parted again, and erased.

It ran on the version that wrote that format, as `python -m tests.store.released.erasing`.
"""

import json
from pathlib import Path

from khive_desktop.store import file
from tests.packs.client import Client
from tests.store.released.making import FOLDER, PASSPHRASE

MARKER = "Zanzibarquokka"


def merge_and_part(kg, survivor, duplicates, *, typed=""):
    """Returns the step that took the merge back."""
    kg("desktop.merge", into_id=survivor, from_ids=duplicates)
    merge = kg.last_step()
    if typed:
        kg.update(id=survivor, content=kg.get(id=survivor)["content"] + typed)
        kg.undo()
    kg.undo(step=merge)
    return kg.last_step()


def main():
    path = FOLDER / "erased-2.khive"
    key = file.create(path, PASSPHRASE)
    with Client(path, key, no_embed=True) as kg:
        secrets = [kg.note(f"{MARKER} {number}") for number in range(3)]
        merge_and_part(kg, kg.note("Alone"), secrets[:1])
        merge_and_part(kg, kg.note("Edited"), secrets[1:2], typed="\nand more")
        merge_and_part(kg, kg.note("In a group"), [secrets[2], kg.note("Bystander")])
        unrelated = merge_and_part(kg, kg.note("Kept"), [kg.note("Kept too")])
        kg("desktop.delete", ids=secrets)
        kg("desktop.erase", ids=secrets)
    Path(f"{path}-lock").unlink()
    record = {"recovery_key": key.recovery_key, "unrelated": unrelated}
    path.with_suffix(".json").write_text(json.dumps(record) + "\n", "utf-8")


if __name__ == "__main__":
    main()
