"""A graph that is read from kept blocks is the one that the rows give."""

from khive_desktop.store import arrays
from khive_desktop.store.tables import ENTITIES

# Enough to fill the first block of entities.
COUNT = 8300


def names(kg):
    return kg.read(arrays.read_graph).nodes.label.tolist()


def kept(kg):
    return kg.read(lambda reader: reader.db.execute("SELECT texts FROM kept_blocks").fetchall())


def keep(kg):
    for write in kg.read(arrays.unkept_blocks):
        kg.write_unchecked(write)
    return kept(kg)


def test_every_change_reaches_the_graph_and_an_erased_name_leaves_the_blocks(kg, tmp_path):
    expected = [f"Name {number}." for number in range(COUNT)]
    (table := tmp_path / "nodes.csv").write_text("\n".join(["name", *expected]))
    kg.take(table)
    assert (len(keep(kg)), names(kg)) == (1, expected)

    kg.update(id="Name 1.", name="Renamed")
    expected[1] = "Renamed"
    assert (names(kg), len(keep(kg)), names(kg)) == (expected, 1, expected)

    def rename_after_a_dry_run(tx):
        entity = tx.find("Renamed", [ENTITIES], by_name=True)
        with tx.savepoint(keep=False):
            tx.save(entity, entity._replace(name="Tried"))
        tx.save(entity, entity._replace(name="Name 1."))

    kg.write_unchecked(rename_after_a_dry_run)
    expected[1] = "Name 1."
    assert names(kg) == expected

    keep(kg)
    kg.delete(id="Name 2.", hard=True)
    keep(kg)
    assert "Name 2." not in names(kg)
    kg.undo()
    assert names(kg) == expected

    doomed = kg.get(id="Name 3.")["id"]
    assert "Name 3." in str(keep(kg))
    kg.delete(id=doomed)
    kg("desktop.erase", ids=[doomed])
    assert "Name 3." not in str(kept(kg)) + str(keep(kg))
