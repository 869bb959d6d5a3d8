def use_query(kg, marker, tmp_path):
    assert kg.query(query=f'MATCH (a) WHERE a.name CONTAINS "{marker}" RETURN a')["rows"]
    kg.refused("query", query=f"SELECT ?{marker} WHERE {{ ?{marker} :{marker} ?b }}")
    kg("desktop.set_property_type", name=marker, type="date"), kg("desktop.properties")
