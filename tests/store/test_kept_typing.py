from khive_desktop.gui.features.store.locking.kept_work import KeptWork, OpenDialog
from khive_desktop.gui.kit.drafts import Draft
from khive_desktop.store import kept
from khive_desktop.store.tables import ENTITIES
from tests.packs.desktop.traces import erase, file_holding

SECRET = "Zanzibarquokka"


def test_erasing_takes_a_records_kept_typing_and_leaves_the_rest(kg, store_path, store_key):
    secret, other = kg.entity(SECRET, description=f"{SECRET} lives here"), kg.entity("Other")
    seqs = {each.id: each.seq for each in kg.read(lambda reader: reader.with_ids(ENTITIES, [secret, other]))}
    staying = [
        Draft(home="record", within="Other", field="Description", text="Unsaved", seq=seqs[other]),
        Draft(home="tab", within="Query", field="Query", text="MATCH (a) RETURN a"),
    ]
    going = [
        Draft(home="record", within=SECRET, field="Description", text=f"More {SECRET}", seq=seqs[secret]),
        Draft(home="dialog", within=f"Note on “{SECRET}”", field="Text", text="A thought"),
        Draft(home="tab", within="Table", field="Find", text=SECRET[:8].lower()),
        Draft(home="tab", within="Query", field="Query", text=f"MATCH (a {{name: '{SECRET}'}}) RETURN a"),
    ]
    dialog = OpenDialog(command="note.new", heading=f"Note on “{SECRET}”", choices={})
    kept.write(store_path, store_key, {"a": KeptWork(typed=going + staying, dialog=dialog).model_dump_json().encode()})
    erase(kg, secret)
    assert KeptWork.model_validate_json(kept.read(store_path, store_key)["a"]) == KeptWork(typed=staying)
    assert file_holding(kept.file_for(store_key), store_key, SECRET) == []
