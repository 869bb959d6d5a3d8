"""The upgrade finds the same parts in a bulk step of an earlier format as a new one is given."""

from importlib.resources import files

import pytest

from tests.packs.desktop import test_parts as bulk

SCRIPT = (files("khive_desktop.store") / "migrations" / "0003_history_parts.sql").read_text("utf-8")


def mixed_groups(kg):
    people = kg.entities("A", "B", "C", kind="person")
    kg.edge(people[1], "links_to", people[2])
    groups = [people, [kg.note("D"), kg.note("E")], [kg.entity("F"), kg.entity("G", "project", description="Text")]]
    return lambda _: kg("desktop.merge_groups", groups=groups)


def numbers(reader):
    return reader.db.execute("SELECT id, part FROM changes ORDER BY id").fetchall()


def derive_anew(tx):
    tx.db.execute("UPDATE changes SET part = NULL")
    tx.db.execute("DELETE FROM step_parts")
    for statement in SCRIPT.split(";\n"):
        tx.db.execute(statement)


@pytest.mark.parametrize(
    ("prepare", "second"),
    [
        (bulk.merge_groups, "Merge into “Kurt Gödel”"),
        (mixed_groups, "Merge into the note “D"),
        (bulk.tag, "Tag “B”"),
        (bulk.delete, "Delete “B”"),
        (bulk.restore, "Restore “B”"),
        (bulk.approve, "Approve “A change”"),
        (bulk.add, "Add “B”"),
    ],
)
def test_the_parts_of_an_old_step_are_derived(kg, prepare, second):
    prepare(kg)([0, 1, 2])
    given = kg.read(numbers)
    kg.write_unchecked(derive_anew)
    assert kg.read(numbers) == given
    assert kg.history(step=kg.last_step())["steps"][0]["parts"][1]["name"].startswith(second)
