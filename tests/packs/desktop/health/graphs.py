"""NDJSON files to validate, and ways to read a report."""

import json


def uuid(number):
    return f"{number:08x}-0000-4000-8000-00000000000a"


def entity(number, name=None, kind="concept", **fields):
    return {"id": uuid(number), "kind": kind, "name": f"Thing {number}" if name is None else name, **fields}


def edge(source, relation, target, **fields):
    ends = {"source": uuid(source), "target": uuid(target)}
    return {"edge_id": uuid(0x1000 + 16 * source + target), **ends, "relation": relation, **fields}


def write_graph(folder, entities=(), edges=(), notes=None, rules=None):
    """A record that is text is written as it is. Returns the folder of the files."""
    folder = folder / ".khive" / "kg"
    folder.mkdir(parents=True, exist_ok=True)
    for name, records in {"entities": entities, "edges": edges, "notes": notes}.items():
        if records is not None:
            lines = (each if isinstance(each, str) else json.dumps(each, ensure_ascii=False) for each in records)
            (folder / f"{name}.ndjson").write_text("".join(f"{line}\n" for line in lines), "utf-8")
    if rules is not None:
        (folder / "rules.toml").write_text(rules, "utf-8")
    return folder


def result(report, rule_id):
    (found,) = [rule for rule in report["rules"] if rule["id"] == rule_id]
    return found


def listed(report, rule_id, key="message"):
    return [violation[key] for violation in result(report, rule_id)["violations"]]


def failed(report):
    """Without the desktop pack's own rules."""
    return {rule["id"]: rule["severity"] for rule in report["rules"] if not rule["passed"] and "/" not in rule["id"]}
