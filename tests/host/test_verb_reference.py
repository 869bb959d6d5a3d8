import runpy
from pathlib import Path

SCRIPT = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "verb-reference"))


def test_the_reference_is_current():
    assert SCRIPT["PAGE"].read_text("utf-8") == SCRIPT["reference"](), "run scripts/verb-reference"


def test_the_reference_says_all_that_help_says(kg):
    sections = {part.partition("`")[0]: " ".join(part.split()) for part in SCRIPT["reference"]().split("\n### `")[1:]}
    assert sorted(sections) == sorted(row["verb"] for row in kg.verbs()["verbs"])
    for verb, section in sections.items():
        for parameter in kg(verb, help=True)["params"]:
            assert f"| `{parameter['name']}` |" in section
            assert " ".join(parameter["description"].split()) in section.replace("\\|", "|")
