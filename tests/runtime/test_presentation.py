from copy import deepcopy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from khive_desktop.model.time import micros_to_iso
from khive_desktop.runtime.presentation import present

NOW = 1_800_000_000_000_000
ID = "0123abcd-4567-4890-8abc-def012345678"
FULL = {"id": ID, "name": None, "tags": [], "namespace": "local", "score": 0.123456}


def compact(result):
    return present("list", result, "agent", NOW)


@pytest.mark.parametrize("mode", ["verbose", "human"])
def test_the_other_modes_change_nothing(mode):
    assert present("list", [FULL], mode, NOW) == [FULL]


def test_some_verbs_are_always_verbose():
    verbs = "get link neighbors traverse query brain.feedback memory.feedback comm.delivered git.digest"
    assert all(present(verb, FULL, "agent", NOW) == FULL for verb in verbs.split())
    assert present("create", FULL, "agent", NOW) == {"id": "0123abcd", "score": 0.123}


def test_ids_are_shortened_unless_they_must_go_back_whole():
    short = ("id", "kept_id", "superseded_by", "replaced_by")
    whole = "full_id context_entity_id thread_id outbound_ref parent_id session_id project_id next_after name"
    shown = compact({"deep": [dict.fromkeys([*short, *whole.split()], ID)]})
    assert shown == {"deep": [dict.fromkeys(short, "0123abcd") | dict.fromkeys(whole.split(), ID)]}
    others = {"actor_id": "an-agent-with-a-name-of-36-letters-x", "id": 12, "source_id": ID.replace("-", "")}
    assert compact(others) == others


@pytest.mark.parametrize(
    ("seconds", "age"),
    [(0, "0s"), (42.9, "42s"), (60, "1m"), (239, "3m"), (3599, "59m"), (21599, "5h"), (86400, "1d"), (259199, "2d")],
)
def test_an_array_element_gains_its_age_rounded_down(seconds, age):
    row = {"created_at": micros_to_iso(NOW - int(seconds * 1e6))}
    assert compact({"items": [row]}) == {"items": [row | {"created_at_relative": f"{age} ago"}]}


def test_no_other_time_is_touched():
    past = micros_to_iso(NOW - 10**9)
    for result in (
        {"created_at": past},
        [{"created_at": micros_to_iso(NOW + 1)}, {"created_at": "last week"}, {"created_at": 7}],
        [{"due": "2020-01-01T09:00:00+02:00", "trigger_at": past, "updated_at": past}],
        [{"properties": {"created_at": past, "visits": [{"created_at": past}]}}],
    ):
        assert compact(result) == result


def test_nulls_are_dropped_except_those_that_tell_a_state():
    kept = dict.fromkeys(
        [
            *(f"{x}_at" for x in ("completed", "deleted", "due", "read", "started", "superseded", "applied")),
            *("withdrawn_at", "reviewed_at", "parent_id", "superseded_by", "replaced_by"),
        ]
    )
    assert compact(kept | {"description": None, "row": [1, None]}) == kept | {"row": [1, None]}


def test_what_is_empty_is_dropped_except_text_under_properties_and_a_pages_rows():
    given = {"a": "", "b": [], "c": {}, "d": {"e": None}, "zero": 0, "no": False, "properties": {"f": "", "g": []}}
    assert compact(given) == {"zero": 0, "no": False, "properties": {"f": ""}}
    for page in ({"items": [], "effective_limit": 20}, {"notes": [], "next_after": None}, []):
        assert compact(page) == page


def test_scores_have_three_significant_figures_and_weights_all_of_theirs():
    scores = "score rank_score salience decay_factor rrf_score similarity vector_similarity keyword_score"
    names = [*scores.split(), "cross_encoder_score", "graph_proximity_score"]
    for exact, cut in ((0.00123449, 0.00123), (1234.4, 1230), (0.0, 0.0), (-0.98712, -0.987)):
        assert compact(dict.fromkeys([*names, "weight"], exact)) == dict.fromkeys(names, cut) | {"weight": exact}


def test_what_is_said_twice_is_said_once():
    same = {"status": "next", "project_id": ID, "done": 1}
    given = same | {"namespace": "local", "kind": "task", "properties": same | {"done": True, "kind": "chore"}}
    assert compact(given) == same | {"kind": "task", "properties": {"project_id": ID, "done": True, "kind": "chore"}}
    assert compact({"namespace": "work", "a": 1, "properties": {"a": 1}}) == {"namespace": "work", "a": 1}


def test_a_stream_entrys_record_is_never_touched():
    entries = [{"seq": 1, "record": FULL}, {"seq": 2, "record": None}, {"seq": 3, "record": ""}]
    assert compact({"entries": entries}) == {"entries": entries}


_KEYS = st.sampled_from(["id", "properties", "score", "created_at", "namespace", "record", "seq", "next_after", "x"])
_LEAVES = st.sampled_from([None, "", ID, "local", micros_to_iso(0), "0000-00-00", True, 3]) | st.floats(-1e9, 1e9)


@given(st.recursive(_LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_KEYS, inner, max_size=4)))
def test_the_canonical_result_is_left_as_it_was(result):
    before = deepcopy(result)
    compact(result)
    assert result == before
