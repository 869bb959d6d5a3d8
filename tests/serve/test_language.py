import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from khive_desktop.model.errors import InvalidInput, ParseError
from khive_desktop.serve.language import MAX_REQUEST_BYTES, Operation, Prev, Request, parse, substitute

STATS = Operation("stats", {})
NEXT = Operation("gtd.next", {"limit": 3})


@pytest.mark.parametrize(
    ("ops", "expected"),
    [
        (" stats ( ) \n", Request((STATS,))),
        ("[stats(), gtd.next(limit = 3)]", Request((STATS, NEXT))),
        ("stats() | gtd.next(limit=3)", Request((STATS, NEXT), is_chain=True)),
        ('{"tool": "stats"}', Request((STATS,))),
        ('[ {"tool":"stats","args":{}}, {"args":{"limit":3},"tool":"gtd.next"}]', Request((STATS, NEXT))),
    ],
)
def test_the_four_forms(ops, expected):
    assert parse(ops) == expected


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("$prev", Prev()),
        ("$prev.items[2].id", Prev(("items", 2, "id"))),
        ('"$prev[0].id"', Prev((0, "id"))),
        ('[{"a": $prev.id}]', [{"a": Prev(("id",))}]),
        (r'"\\$prev.id"', "$prev.id"),
        (r'"\\\\$prev.id"', r"\$prev.id"),
        ('"$previous"', "$previous"),
        ('"$prev.id is | text, too)"', "$prev.id is | text, too)"),
        ('{"$prev": 1}', {"$prev": 1}),
        ('"a\n\tb\r"', "a\n\tb\r"),
        (r'"\ud83d\ude00"', "😀"),
        ("-9223372036854775808", -(2**63)),
        ("1e2", 100.0),
    ],
)
def test_values(written, value):
    parsed = parse(f"a() | b(x={written})").operations[1].args["x"]
    assert (parsed, type(parsed)) == (value, type(value))


@pytest.mark.parametrize(
    ("ops", "says", "position"),
    [
        (" ", "empty", 1),
        ("[]", "empty", 1),
        ("a", "expected '\\('", 1),
        ("a(1)", "name=value", 2),
        ("a(x=1,)", "name=value", 6),
        ("a(x=word)", "double quotes", 4),
        ("a(x=01)", "expected ','", 5),
        ('a(x="b)', "unterminated", 4),
        ("a() b()", "the end of the request", 4),
        ("a() |", "a verb", 5),
        ("a(), b()", "cannot be mixed", 3),
        ("[a() | b()]", "cannot be mixed", 5),
        ("a() | b(), c()", "cannot be mixed", 9),
        ("a(x=$prev.id)", "only in a chain", 4),
        ("a(x=$prev.id) | b()", "only in a chain", 4),
        ('[a(), b(x="$prev.id")]', "only in a chain", 10),
        ('{"tool":"a","args":{"x":"$prev"}}', "only in a chain", 24),
        ("a.b.c()", "one dot", 0),
        ('{"tool":"a b"}', "one dot", 1),
        ('a(presentation="human")', "of the request", 2),
        ('{"tool":"a","args":{"presentation_per_op":[]}}', "of the request", 20),
        ("a(x=1,\n x=2)", "repeated at line 2, column 2", 8),
        ('{"tool":"a","args":{"x":1,"x":2}}', "repeated", 26),
        ('{"args":{}}', 'no "tool"', 0),
        ('{"tool":"a","arguments":{}}', "once each", 12),
        ('{"tool":"a","args":{"x":"\n"}}', "control character", 25),
        ('{"tool":"a"} | b()', "the end of the request", 13),
        ('a(x="\x07")', r"U\+0007", 5),
        ('a(x="\ud800")', r"U\+D800", 5),
        (r'a(x="\ud800")', "surrogate", 4),
        ("a(x=NaN)", "JSON value", 4),
        ("a(x=-Infinity)", "JSON value", 4),
        ("a(x=1e999)", "too large", 4),
        ("a(x=9223372036854775808)", "64 bits", 4),
        pytest.param(f"a(x={'9' * 5000})", "64 bits", 4, id="5000 digits"),
    ],
)
def test_a_parse_error_names_its_cause_and_position(ops, says, position):
    with pytest.raises(ParseError, match=says) as caught:
        parse(ops)
    assert caught.value.details["position"] == position


@pytest.mark.parametrize(
    ("build", "limit", "says"),
    [
        (lambda n: "|".join(["a()"] * n), 100, "100 operations"),
        (lambda n: json.dumps([{"tool": "a"}] * n), 100, "100 operations"),
        (lambda n: f"a(x={'[' * n}{']' * n})", 64, "64 levels"),
        (lambda n: f'a(x="{"é" * n}" )', (MAX_REQUEST_BYTES - 8) // 2, "1 MiB"),
    ],
)
def test_limits_are_exact(build, limit, says):
    assert parse(build(limit)).operations[0].verb == "a"
    with pytest.raises(ParseError, match=says):
        parse(build(limit + 1))


def test_substitution_copies_from_the_previous_result():
    result = {"id": "7", "items": [{"tags": ["a"]}], "gone": None}
    args = parse('a() | b(x=$prev.id, y=[{"t": $prev.items[0].tags}, 1], z=$prev.gone)').operations[1].args
    filled = substitute(args, result)
    assert filled == {"x": "7", "y": [{"t": ["a"]}, 1], "z": None}
    assert filled["y"][0]["t"] is not result["items"][0]["tags"]
    assert substitute({"x": Prev()}, 3) == {"x": 3}


@pytest.mark.parametrize("path", [(), ("name",), (0,), ("id", 0), ("id", "x"), ("items", 1)])
def test_a_path_that_does_not_resolve_lists_the_fields(path):
    with pytest.raises(InvalidInput, match=r'Available top-level fields: \["id", "items"\]'):
        substitute({"x": Prev(path)}, {"items": [1], "id": "x"})


def test_substitution_cannot_multiply_a_result_without_bound():
    with pytest.raises(InvalidInput, match="16 MiB"):
        substitute({"x": [Prev(("text",))] * 1000}, {"text": "x" * 2**20})


texts = st.text(st.characters(codec="utf-8", exclude_characters="$"))
json_values = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**63), 2**63 - 1) | st.floats(-1e308, 1e308) | texts,
    lambda inner: st.lists(inner) | st.dictionaries(texts, inner),
    max_leaves=10,
)


@settings(derandomize=True, deadline=None, database=None)
@given(json_values, st.booleans())
def test_any_json_value_is_read_as_json_reads_it(value, ascii_only):
    written = json.dumps(value, ensure_ascii=ascii_only)
    expected = Request((Operation("a", {"x": value}),))
    assert parse(f"a(x={written})") == parse(f'{{"tool":"a","args":{{"x":{written}}}}}') == expected


def test_damaged_requests_give_a_request_or_a_parse_error():
    chance = random.Random(1)
    seeds = [
        'a(x=[1.5e3, {"k": null}]) | b.c(y=$prev[0].id, z="\\u00e9")',
        '[{"tool":"a","args":{"x":-1}}]',
        "[a(),b()]",
    ]
    pieces = [*'[]{}(),|=:."\\$-e09 \n\0é\ud800', "$prev", "\\u", "true", ""]
    outcomes = set()
    for _ in range(20_000):
        ops = chance.choice(seeds)
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(ops))
            ops = ops[:at] + chance.choice(pieces) + ops[at + chance.randint(0, 2) :]
        try:
            outcomes.add(type(parse(ops)))
        except ParseError as error:
            outcomes.add(type(error) if 0 <= error.details["position"] <= len(ops) else ops)
    assert outcomes == {Request, ParseError}
