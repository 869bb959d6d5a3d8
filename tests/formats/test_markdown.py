import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from khive_desktop.formats.markdown import name_of_file, parse_page
from khive_desktop.formats.markdown_html import Shown, anchor_name, part_of_page, render_page
from khive_desktop.formats.markdown_links import sentence_around
from khive_desktop.model.values import check_json


def targets(text):
    return [link.target for link in parse_page(text).links]


@pytest.mark.parametrize(
    ("text", "target", "anchor", "shown", "is_embed"),
    [
        ("[[Note]]", "Note", "", "Note", False),
        ("[[ Note#Part#Sub ]]", "Note", "Part#Sub", "Note > Part > Sub", False),
        ("[[Note#^b1|words]]", "Note", "^b1", "words", False),
        ("[[Note^b1]]", "Note", "^b1", "Note^b1", False),
        ("![[a/Note]]", "a/Note", "", "a/Note", True),
        ("|a|b|\n|-|-|\n|[[Note\\|words]]|x|", "Note", "", "words", False),
        ("é `x` [[Note#`f()`|f]]", "Note", "`f()`", "f", False),
        ("[[Paper [draft] two]]", "Paper [draft] two", "", "Paper [draft] two", False),
        ("日本 [x](My%20Note.md#Part)", "My Note.md", "Part", "", False),
        ("[x](<My Note.md> 'title')", "My Note.md", "", "", False),
        ("[x][r]\n\n[r]: ../n.md", "../n.md", "", "", False),
        ("[[n]]\n\n[n]: dir/n.md 'as Foam writes it'", "n", "", "n", False),
        ("[[1]](n.md)", "n.md", "", "", False),
        ("![alt](p.png)", "p.png", "", "", True),
        ("[[#Here]]", "", "Here", "Here", False),
    ],
)
def test_the_forms_of_a_link(text, target, anchor, shown, is_embed):
    (link,) = parse_page(text).links
    assert (link.target, link.anchor, link.shown, link.is_embed) == (target, anchor, shown, is_embed)


@pytest.mark.parametrize(
    "hidden",
    [
        "`[[x]] #t`",
        "``a ` [[x]]``",
        "```\n[[x]] #t\n```",
        "~~~\n%%\n[[x]]\n~~~",
        "> - a\n>   ```\n>   [[x]]\n>   ```",
        "    [[x]]",
        "<!-- [[x]] #t -->",
        "a <!-- [x](x.md)\n\n[[x]] -->",
        "%% [[x]] #t %%",
        "%%\n- [[x]]\n\n[x](x.md) [@x]\n%%",
        "`%%` and `<!--`",
        "100%% sure",
        "\\[[x]] \\#t",
        "$[[x]]$",
        "<div>\n[[x]]\n</div>",
        "[web](https://example.com/#t) <a@example.com> [m](mailto:a@example.com) [@user](//example.com)",
    ],
)
def test_code_and_comments_hold_no_links_or_tags(hidden):
    page = parse_page(f"[[é]]\n\n{hidden}\n\n[[after]]")
    assert ([link.target for link in page.links], page.tags) == (["é", "after"], [])


def test_a_link_beside_a_comment_counts_and_an_unclosed_comment_runs_to_the_end():
    assert targets("<!-- a --> [[kept]]\n\n%%\n[[lost]]") == ["kept"]


def test_tags():
    text = "---\ntags: [One, '#two']\n---\n# Heading\n#one #a/b-c, #中文 #0🌲 #1984 x#no [[n#no]] #y1984."
    assert parse_page(text).tags == ["One", "two", "a/b-c", "中文", "0🌲", "y1984"]
    assert parse_page("---\ntags: a b\n---").tags == parse_page("---\ntag: a, b\n---").tags == ["a", "b"]


def test_front_matter_keeps_values_as_they_were_written():
    page = parse_page(
        "\ufeff---\r\nborn: 1815-12-10\r\nzip: 007\r\nv: 1.10\r\nn: 7\r\nf: 0.5\r\nok: true\r\nland: no\r\nq: '7'\r\n"
        "blank:\r\nmade: {{date}}\r\nmore: {a: [1]}\r\naliases: [A, 'B, C']\r\ndescription: Short\r\n---\r\nBody"
    )
    written = {"born": "1815-12-10", "zip": "007", "v": "1.10", "land": "no", "q": "7", "made": "{{date}}"}
    assert page.properties == written | {"n": 7, "f": 0.5, "ok": True, "more": {"a": [1]}}
    assert (page.aliases, page.description, page.problems) == (["A", "B, C"], "Short", [])


def test_links_take_their_key_as_a_label():
    page = parse_page(
        "---\nauthor: '[[Adá]]'\nup: [[Bare]]\ncast:\n  - '[[A|a]]'\n  - [[B]]\nsee: '[x](x.md)'\n---\n"
        "Text\n- **married to**:: [[W]], [[V]]\nIn (city:: [[Rome]]) with [[Plain]] and std::[[C]]"
    )
    assert [(link.label, link.target) for link in page.links] == [
        *[("author", "Adá"), ("up", "Bare"), ("cast", "A"), ("cast", "B"), ("see", "x.md")],
        *[("married to", "W"), ("married to", "V"), ("city", "Rome"), ("", "Plain"), ("", "C")],
    ]
    assert (page.properties["author"], page.properties["cast"]) == ("Adá", ["a", "B"])


@pytest.mark.parametrize(
    ("yaml", "line", "cause"),
    [
        ("a: 1\nb: [1\nc: 2", 3, "not valid YAML"),
        ("title: a: b", 2, "not valid YAML"),
        ("just words", 2, "key: value"),
        ("a: *nowhere", 2, "no anchor"),
        ("a: \x07", 1, "character"),
        ("a: " + "[" * 20 + "]" * 20, 2, "nested"),
        ("a: " + "x" * 300_000, 1, "KiB"),
        ("a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(9)), 7, "values"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_bad_front_matter_costs_only_the_properties(yaml, line, cause):
    page = parse_page(f"---\n{yaml}\n---\n[[Link]] #tag")
    ((at, reason),) = page.problems
    assert (at, page.properties, page.tags, page.links[0].target) == (line, {}, ["tag"], "Link")
    assert cause in reason


def test_logseq_pages():
    page = parse_page(
        "title:: A/B\nalias:: x, [[y, z]]\ntags:: t, [[u v]]\ntype:: [[Book]]\n\n- #[[two words]]\n\t- [[n]]"
    )
    assert (page.title, page.aliases, page.tags) == ("A/B", ["x", "y, z"], ["t", "u v"])
    assert page.properties == {"type": "Book"}
    assert [link.target for link in page.links] == ["u v", "Book", "two words", "n"]


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("pages/a___b%3F.md", "a/b?"),
        ("pages/a%2Fb.MD", "a/b"),
        ("100% sure.md", "100% sure"),
        ("50%fe.md", "50%fe"),
        ("v1.2.markdown", "v1.2"),
        ("Cafe\u0301.md", "Café"),
    ],
)
def test_names_of_files(path, name):
    assert name_of_file(path) == name


def test_citations():
    text = (
        "---\ncitekey: own\ndoi: https://doi.org/10.1000/OWN\n---\n"
        "[[@a]] [see @b, p. 3; -@c:1] [me@example.com] (doi:10.1000/x(1)y). [p](https://doi.org/10.1000/z)"
    )
    assert targets(text) == ["@own", "10.1000/own", "@a", "@b", "@c:1", "10.1000/x(1)y", "10.1000/z"]


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        ("First. Then **she** met [[Dr. Who|the Dr. W]] in [Rome](r.md). Last.", "Then she met the Dr. W in Rome."),
        ("Before\n- [ ] Ask [[Ada]] %%later%% ^id\nAfter", "Ask Ada"),
        ("第一句。参见[[笔记]]的说明。第三句。", "参见笔记的说明。"),
    ],
)
def test_the_sentence_around_a_link(text, sentence):
    page = parse_page(text)
    assert sentence_around(page.marked, page.links[0]) == sentence


def html(text):
    return render_page(text, lambda link: Shown(None if link.target.endswith(".png") else f"to:{link.target}"))


def test_rendering_knows_obsidians_syntax():
    shown = html(
        "---\nsecret: 1\n---\n# A [[b]]\n> [!tip]\n> ==hot== %%no%% #t ^id\n\n- [x] [[n|w]] ![[p.png|9]] `[[c]]`"
    )
    for part in ('href="to:n">w<', ">Tip<", 'mark">hot<', ">#t<", "☑", ">p.png<", "[[c]]", anchor_name("A b")):
        assert part in shown
    assert not re.search(r"secret|no\b|\^id|\[!", shown)


def test_an_embed_is_a_section_or_a_block():
    text = "# One\na\n## Two\nb ^x\n```\n# code\n```\n# Three\n- c\n- d ^y"
    assert part_of_page(text, "two") == "## Two\nb ^x\n```\n# code\n```\n"
    assert (part_of_page(text, "^y"), part_of_page(text, "none"), part_of_page(text, "")) == ("- d", "", text)


PIECES = [
    *("[[", "]]", "[", "]", "(", ")", "!", "#", "|", "^", "%%", "<!--", "-->", "`", "```", "\n", "\n\n", "---\n", "\t"),
    *("a", "é", "中", " ", ": ", ":: ", "- ", "> ", "@", "*", "&x", "==", "$", '"', "\\", "\r", "\0", "\ue000", "[!n]"),
    *("<img src=x>", "<style>", "![](file:///x)", "[a](javascript:x)", "http://h/", "&#xe000;9&#xe001;", "{", "}"),
]


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join), st.booleans())
def test_any_text_parses_and_renders_to_html_that_loads_nothing(text, as_front_matter):
    text = f"---\n{text}\n---\n" if as_front_matter else text
    page, shown = parse_page(text), html(text)
    check_json(page.properties, "properties")
    assert all(isinstance(sentence_around(page.marked, link), str) for link in page.marked.links)
    tags = "p i b s a br hr ul ol li pre code sup span table tr td"
    assert set(re.findall(r"</?(\w+)", shown)) <= set(tags.split())
    assert all(address.startswith(("to:", "http", "mailto:")) for address in re.findall('href="([^"]*)', shown))
