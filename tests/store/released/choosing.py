"""Made `choices-2.*`: a store of format 2 with every sort of step on folders, verdicts and profiles, and its export.

It ran on the version that wrote that format, as `python -m tests.store.released.choosing`.
"""

import json
import tempfile
from pathlib import Path

from khive_desktop.store import file, verdicts
from tests.packs.client import Client
from tests.store.released.making import FOLDER, PASSPHRASE


def choices(kg):
    profiles = kg("brain.profiles")
    folders = kg("desktop.folders")["folders"]
    return {
        "folders": [[each[name] for name in ("id", "path", "status", "ignore", "kinds")] for each in folders],
        "verdicts": kg.read(verdicts.kept_apart),
        "profiles": [kg("brain.profile", profile_id=each["id"]) for each in profiles],
        "bindings": [kg("brain.bindings", profile_id=each["id"]) for each in profiles],
        "names": kg.names(),
    }


def choose(kg, scratch, name):
    (vault := scratch / name).mkdir()
    (vault / f"{name}.md").write_text(f"Raised by the [[{name} moon]].")
    folder = kg("desktop.add_folder", path=str(vault))["folder"]["id"]
    kg("desktop.change_folder", id=folder, kinds=[{"by": "tag", "value": "é “x”", "kind": "person"}])
    kg("desktop.change_folder", id=folder, ignore=["drafts"])
    (table := scratch / f"{name}.csv").write_text(f"source,target\n{name} one,{name} two\n")
    kg.take(table)
    ids = kg.entities(f"{name} A", f"{name} B", f"{name} C")
    kg("desktop.not_duplicates", ids=ids)
    kg("desktop.not_duplicates", ids=ids[:1], apart_from=ids[1:])
    kg.undo()
    kg("brain.create_profile", name=name, description='["Looks like JSON"]')
    for actor, priority in (("scout", 1), ("scout", 2), ("other", 0)):
        kg("brain.bind", profile_id=name, actor=actor, priority=priority)
    kg("brain.unbind", profile_id=name, actor="other")
    kg("brain.feedback", target_id=ids[0], signal="wrong", served_by_profile_id=name)
    kg("brain.reset", profile_id=name)
    for _ in range(2):
        kg("brain.feedback", target_id=ids[1], signal="useful", served_by_profile_id=name)
    kg("brain.deactivate", profile_id=name)
    return folder


def main():
    path = FOLDER / "choices-2.khive"
    key = file.create(path, PASSPHRASE)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        with Client(no_embed=True) as other:
            choose(other, scratch, "brought")
            other("desktop.export", path=str(scratch / "brought.zip"))
        with Client(path, key, no_embed=True) as kg:
            kg("desktop.remove_folder", id=choose(kg, scratch, "own"))
            # One run of inserts that holds every sort of row.
            kg.take(scratch / "brought.zip")
            kg.undo()
            kg.redo()
            kg("brain.archive", profile_id="brought")
            kg("desktop.export", path=str(FOLDER / "choices-2.zip"))
        (copy := scratch / path.name).write_bytes(path.read_bytes())
        with Client(copy, key, no_embed=True) as kg:
            states = [choices(kg)]
            while kg.names():
                kg.undo()
                states.append(choices(kg))
    Path(f"{path}-lock").unlink()
    record = {"recovery_key": key.recovery_key, "states": states}
    path.with_suffix(".json").write_text(json.dumps(record, ensure_ascii=False) + "\n", "utf-8")


if __name__ == "__main__":
    main()
