import re
import shutil
import subprocess

import pytest

from khive_desktop.formats.maths import typesetter
from khive_desktop.formats.maths.typesetter import Formula, Typesetter
from tests.folders.vault import write

LIBRARY = """
@article{he16, title={Deep <b & residual}, author={He, Kaiming and Sun, Jian}, year=2016,
    journal={CVPR}, doi={10.1109/x}}
@book{he16b, title={Identity}, author={He, Kaiming and Sun, Jian}, year=2016, publisher={Springer}}
@article{ba, title={Layers}, author={Ba, Jimmy}, year=2016}
@article{unused, title={Unused}, author={Roe, Ann}, year=2000}
"""
PAGE = """---
author: Me
private: secret
---
As @ba says [see @he16, p. 3; -@he16b] ([PDF](khive://pdf/00000000-0000-4000-8000-000000000000)), [[Part|it]] ^id
`[@unused]` %% secret [@unused] %% [@nobody] me@example.com $x^2$ ![[my fig.png|80]] ![](gone.png)

![[Part#Kept]]
"""


@pytest.fixture
def export(kg, tmp_path):
    kg("desktop.import", paths=[str(write(tmp_path, {"l.bib": LIBRARY}) / "l.bib")])
    files = {"Paper.md": PAGE, "Part.md": "secret\n# Kept\nAgain [[@ba]].", "art/my fig.png": "pixels"}
    kg("desktop.add_folder", path=str(write(tmp_path / "vault", files)))
    return lambda name: kg("desktop.export_page", id="Paper", path=str(tmp_path / name))


def test_markdown_comes_with_a_bibliography_of_only_what_it_cites(export, tmp_path):
    report = export("out.md")
    text = (tmp_path / "out.md").read_text()
    assert (report["references"], report["missing"]) == (3, ["@nobody", "gone.png"])
    assert "As @ba says [see @he16, p. 3; -@he16b], it\n" in text
    assert ("# Kept\nAgain [@ba]." in text, "secret" in text) == (True, False)
    assert "![](out_files/my%20fig.png){width=80}" in text
    assert (tmp_path / "out_files/my fig.png").read_text() == "pixels"
    keys = re.findall(r"@\w+\{(\w+),", (tmp_path / "out_files/references.bib").read_text())
    assert sorted(keys) == ["ba", "he16", "he16b"]


@pytest.mark.skipif(not shutil.which("pandoc"), reason="pandoc is not installed")
def test_pandoc_finds_the_citations(export, tmp_path):
    export("out.md")
    done = subprocess.run(
        ["pandoc", "--citeproc", "out.md", "-t", "plain"], cwd=tmp_path, capture_output=True, check=True
    )
    assert b"As Ba (2016) says (see He and Sun 2016" in done.stdout


def test_a_web_page_has_its_citations_written_out_and_all_inside(export, tmp_path):
    export("out.html")
    html = (tmp_path / "out.html").read_text()
    text = re.sub("<[^>]*>", "", html)
    assert "As Ba (2016) says (see He and Sun 2016a, p. 3; 2016b), it" in text
    assert "He, Kaiming, and Jian Sun. 2016a. “Deep &lt;b &amp; residual.” CVPR. https://doi.org/10.1109/x" in text
    assert re.findall('src="([^;]*)', html) == ["data:image/svg+xml", "data:image/png"]
    assert set(re.findall('href="#([^"]*)', html)) == set(re.findall(' id="([^"]*)', html))
    assert not re.search("secret|Unused", html)


def test_no_export_goes_into_a_watched_folder(export, kg, tmp_path):
    assert "is watched" in kg.refused("desktop.export_page", id="Paper", path=str(tmp_path / "vault/Paper.md")).reason


def test_a_formula_that_would_take_hours_costs_only_itself(monkeypatch):
    monkeypatch.setattr(typesetter, "_PATIENCE_SECONDS", 1.0)
    endless = r"\left(" * 30 + "x" + r"\right)" * 30
    setter = Typesetter()
    sources = [r"x\tag{1}", endless, r"\ce{H2O}", r"\text{中}", r"\left(\frac ab\right)", "(a)"]
    *others, tall, low = setter.each([Formula(source, is_display=True) for source in sources])
    setter.close()
    assert ([each is not None for each in others], tall.height > 1.5 * low.height) == (
        [True, False, False, False],
        True,
    )


@pytest.mark.skipif(not shutil.which("pandoc"), reason="pandoc is not installed")
def test_embedded_pages_keep_their_own_footnotes_and_callouts_are_quotations(kg, tmp_path):
    files = {
        "Paper.md": "Mine[^1]\n\n![[A]]\n\n![[B#Kept]]\n\n> [!tip]- Mind `x`\n> Body\n\n> [!note]\n\n[^1]: Of mine",
        "A.md": "First[^1] `[^1]`\n\n[^1]: Of A",
        "B.md": "# Kept\nSecond[^1]\n# Left\nThird[^2]\n\n[^1]: Of B\n\n    and more\n[^2]: secret",
    }
    kg("desktop.add_folder", path=str(write(tmp_path / "vault", files)))
    kg("desktop.export_page", id="Paper", path=str(tmp_path / "out.md"))
    done = subprocess.run(["pandoc", "out.md", "-t", "plain"], cwd=tmp_path, capture_output=True, check=True)
    assert " ".join(done.stdout.decode().split()) == (
        "Mine[1] First[2] [^1] Kept Second[3] Mind x Body Note [1] Of mine [2] Of A [3] Of B and more"
    )
    assert "secret" not in (tmp_path / "out.md").read_text()
