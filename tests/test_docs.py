"""The manual's links lead somewhere, and each of its pages and pictures is led to."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = sorted([*ROOT.glob("*.md"), *DOCS.rglob("*.md")])


def without_code_blocks(page):
    return re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.DOTALL | re.MULTILINE)


def anchors(page):
    """As GitHub makes them of the headings."""
    headings = re.findall(r"^#+ (.+)", without_code_blocks(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links():
    """The page, the file and the anchor of each relative link."""
    for page in PAGES:
        prose = re.sub(r"`[^`]*`", "", without_code_blocks(page))
        for link in re.findall(r"\]\((?!\w+:)([^)]+)\)", prose):
            path, _, anchor = link.partition("#")
            yield page, (page.parent / path).resolve() if path else page, anchor


def test_every_link_and_anchor_resolves():
    broken = [
        f"{page.name}: {target.name}#{anchor}"
        for page, target, anchor in links()
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_the_readme_lists_every_page():
    listed = {target for page, target, _ in links() if page == ROOT / "README.md"}
    assert set(DOCS.rglob("*.md")) - listed == set()


def test_every_picture_is_shown():
    assert set((DOCS / "images").iterdir()) - {target for _, target, _ in links()} == set()


def test_the_pages_that_the_code_names_exist():
    sources = (ROOT / "khive_desktop").rglob("*.py")
    named = {name for source in sources for name in re.findall(r"\bdocs/[\w/-]+\.md", source.read_text("utf-8"))}
    assert [name for name in named if not (ROOT / name).exists()] == []
