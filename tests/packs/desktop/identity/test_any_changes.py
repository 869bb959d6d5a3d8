"""However a source is renumbered, reordered, thinned and edited, no entity changes what it stands for."""

import random
from dataclasses import dataclass
from itertools import count, product

import pytest

GIVEN = ("Ana", "Tom", "Noor", "Ola", "Wei", "Maria", "Mario")
FAMILY = ("Ruiz", "Weber", "Haddad", "Lindqvist", "Okafor")
SUBJECTS = ("Sleep", "Noise", "Breakfast", "Daylight", "Posture", "Exercise")
EFFECTS = ("recall", "reading speed", "attention", "mood", "eyesight", "appetite")


@dataclass
class Thing:
    """`mark` travels in a tag, which is no evidence, so the test can see which rows an entity has taken."""

    mark: str
    name: str
    details: dict[str, str]
    key: str = ""


class People:
    file = "people.csv"

    def __init__(self, chance):
        self._chance = chance
        self._days = iter(chance.sample(range(10_000), 200))

    def make(self):
        chance = self._chance
        details = {"city": chance.choice(["Lima", "Graz", "Oslo"]), "born": str(next(self._days))}
        return f"{chance.choice(GIVEN)} {chance.choice(FAMILY)}", details | {"room": str(next(self._days))}

    def edit(self, thing):
        thing.details["city"] = self._chance.choice(["Vigo", "Lund", ""])

    def number(self, things):
        for place, thing in enumerate(things, 1):
            thing.key = str(place)

    def text(self, things):
        rows = [",".join([each.key, each.name, each.mark, *each.details.values()]) for each in things]
        return "\n".join(["id,name,tags,city,born,room", *rows])


class Papers:
    file = "library.bib"

    def __init__(self, chance):
        self._chance = chance
        self._titles = iter(chance.sample([f"{a} and {b}" for a, b in product(SUBJECTS, EFFECTS)], 36))

    def make(self):
        title = next(self._titles)
        details = {"author": self._chance.choice(FAMILY[:2]), "year": "2020"}
        return title, details | ({"doi": f"10.5555/{title.replace(' ', '')}"} if self._chance.random() < 0.5 else {})

    def edit(self, thing):
        thing.details["journal"] = self._chance.choice(["Mind", "Brain"])

    def number(self, things):
        for author in FAMILY:
            for place, thing in enumerate(each for each in things if each.details["author"] == author):
                thing.key = f"{author}2020-{place}"

    def text(self, things):
        def fields(thing):
            said = {"title": thing.name, "keywords": thing.mark} | thing.details
            return ", ".join(f"{name} = {{{value}}}" for name, value in said.items())

        return "\n".join(f"@article{{{each.key}, {fields(each)}}}" for each in things)


@pytest.mark.parametrize("seed", range(15))
@pytest.mark.parametrize("listing", [People, Papers])
def test_no_entity_changes_what_it_stands_for(kg, take, listing, seed):
    chance = random.Random(seed)
    source, numbers = listing(chance), count()

    def made():
        number = next(numbers)
        return Thing(f"thing-{number}", *source.make(), key=f"9{number}")

    things, dropped = [made() for _ in range(12)], []
    source.number(things)
    stands_for: dict[str, list[str]] = {}
    for _ in range(6):
        take(source.text(things), source.file)
        stored = {entity["id"]: entity for entity in kg.items("entity") if entity["tags"]}
        for entity_id, entity in stored.items():
            assert stands_for.setdefault(entity_id, entity["tags"]) == entity["tags"], entity["name"]
        held = {(e["tags"][0], e["name"], e["properties"]["source_id"]) for e in stored.values()}
        assert {(each.mark, each.name, each.key) for each in things} <= held

        for _ in range(chance.randrange(3)):
            dropped.append(things.pop(chance.randrange(len(things))))
        for _ in range(chance.randrange(3)):
            returns = dropped and chance.random() < 0.3
            thing = dropped.pop(0) if returns else made()
            thing.key = f"9{next(numbers)}"
            things.insert(chance.randrange(len(things)), thing)
        edited, misspelt = chance.sample(things, 2)
        source.edit(edited)
        misspelt.name = misspelt.name[:-2] + misspelt.name[:-3:-1]
        if chance.random() < 0.5:
            chance.shuffle(things)
        if chance.random() < 0.7:
            source.number(things)
    # Nor is the rule safe merely by adding everything anew.
    assert len(stands_for) - len({tags[0] for tags in stands_for.values()}) <= 1
