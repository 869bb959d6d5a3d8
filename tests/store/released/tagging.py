"""Makes `tagged-2.khive`, in which the program of format 2 has kept files' and pages' words as tags and labels.

Run `python -m tests.store.released.tagging FOLDER`, the folder being a copy of commit c475271.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

FOLDER = Path(__file__).parent
TABLES = {
    "nodes.csv": "id,name,type,tags\n1,Thor,hero,norse\n2,Loki,hero,norse\n3,Hulk,Hero,\n4,Shield,team,\n"
    "5,MIT,university,\n6,Stan,person,\n",
    "edges.csv": "source,target,type,weight,since\n1,2,fights,0.2,1962\n1,2,brother of,0.9,\n1,2,,,\n1,3,fights,,\n"
    "2,3,fights,,\n1,4,member,,\n3,3,fights,,\n",
}
PAGES = {
    "Soup.md": "---\nsource: '[[Cookbook]]'\n---\n#recipe from the [[Cookbook]].\n\ngoes with:: [[Bread]]\n",
    "Bread.md": "#recipe #easy\n\nsource:: [[Cookbook]]\n\ninspired by:: [[Cookbook]]\n",
    "Cookbook.md": "",
}


def write_files(root):
    (root / "vault").mkdir()
    for path, text in (TABLES | {f"vault/{name}": text for name, text in PAGES.items()}).items():
        (root / path).write_text(text)


def main(program):
    path = FOLDER / "tagged-2.khive"
    with tempfile.TemporaryDirectory() as scratch:
        homes = dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"), scratch)
        env = os.environ | homes | {"KHIVE_PASSPHRASE": "a store from 2026, kept for tests"}

        def run(*arguments):
            command = [sys.executable, "-m", "khive_desktop", *arguments, "--db", str(path)]
            return subprocess.run(command, cwd=program, env=env, check=True, stdout=subprocess.PIPE, text=True).stdout

        def call(verb, **params):
            return json.loads(run("request", json.dumps({"tool": verb, "args": params})))["results"][0]["result"]

        write_files(Path(scratch))
        key = re.search(r"\w{4,}(?:-\w{4,}){5,}", run("init"))[0]
        run("import", *(f"{scratch}/{name}" for name in TABLES))
        call(
            "desktop.add_folder", path=f"{scratch}/vault", kinds=[{"by": "tag", "value": "recipe", "kind": "document"}]
        )
        thor, loki, hulk, stan = (call("get", id=name)["id"] for name in ("Thor", "Loki", "Hulk", "Stan"))
        call("link", source_id=stan, target_id=thor, relation="links_to", metadata={"labels": ["created"]})
        call("delete", id=call("list", kind="edge", source_id=loki, target_id=hulk)["items"][0]["id"])
        call("desktop.reclassify", id=loki, kind="project")
        call("update", id=thor, description="Mine")
    Path(f"{path}-lock").unlink(missing_ok=True)
    path.with_suffix(".json").write_text(json.dumps({"recovery_key": key}) + "\n")


if __name__ == "__main__":
    main(sys.argv[1])
