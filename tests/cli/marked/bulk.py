def use_bulk(kg, marker, tmp_path):
    ids = kg.entities(f"{marker} row 1", f"{marker} row 2")
    kg("desktop.set_cells", cells=[{"id": ids[0], "column": marker, "value": marker}])
    kg("desktop.set_column", ids=ids, column="description", value=marker)
    kg("desktop.rename_property", ids=ids, column=marker, to="venue")
    kg("desktop.clear_column", ids=ids, column="description")
