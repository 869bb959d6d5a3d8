import pytest

ABSTRACT = (
    "We followed 120 distance runners for two seasons, and measured their iron intake and fatigue each month. Runners "
    "with a low intake reported more fatigue, and the gap widened with weekly mileage. Supplements closed it within "
    "eight weeks in most of those who took them, though not in the few who trained at altitude. We advise screening."
)
RESET = "Abstract: " + ABSTRACT.replace("mileage", "milage") + " © 2018 Hill Press"
CUT = ABSTRACT[:230] + "…"


def merged(kg, verb, ours, theirs):
    into, other = (kg.entity("Iron and fatigue", "document", description=text) for text in (ours, theirs))
    kg(verb, into_id=into, **({"from_id": other} if verb == "merge" else {"from_ids": [other]}))
    return kg.get(id=into)


@pytest.mark.parametrize("verb", ["merge", "desktop.merge"])
@pytest.mark.parametrize(("ours", "theirs", "lost"), [(ABSTRACT, RESET, RESET), (CUT, ABSTRACT, CUT)])
def test_of_near_copies_one_stays_and_the_other_is_kept_aside(kg, verb, ours, theirs, lost):
    record = merged(kg, verb, ours, theirs)
    assert (record["description"], record["properties"]["_other_values"]) == (ABSTRACT, {"(description)": [lost]})


def test_texts_that_say_different_things_are_joined(kg):
    remarks = "The sample is small, and all from one club. " * 6
    assert merged(kg, "desktop.merge", ABSTRACT, remarks)["description"] == f"{ABSTRACT}\n\n---\n\n{remarks}"
