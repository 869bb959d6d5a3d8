"""Chooses, orders and checks the packs. Every way in which that can fail is a `BootError`."""

from collections.abc import Callable, Iterable, Sequence
from graphlib import CycleError, TopologicalSorter

from khive_desktop.model.errors import BootError
from khive_desktop.runtime.pack import Pack

_ENVELOPE_PARAMS = ("presentation", "presentation_per_op")


def load_packs(selection: Iterable[str | type[Pack]], find: Callable[[str], type[Pack]]) -> list[Pack]:
    """The selected packs, each after those that it requires. A name is given to `find`."""
    chosen: dict[str, type[Pack]] = {}
    for entry in selection:
        pack = find(entry) if isinstance(entry, str) else entry
        if pack.name in chosen:
            raise BootError(f"the pack {pack.name} is registered twice", problem="pack_redeclared", name=pack.name)
        chosen[pack.name] = pack
    packs = [pack() for pack in _dependencies_first(chosen)]
    for loaded in packs:
        _check_declarations(loaded)
    _check_verbs_differ(packs)
    return packs


def _dependencies_first(chosen: dict[str, type[Pack]]) -> list[type[Pack]]:
    gaps = [
        {"from": name, "requires": needed}
        for name, pack in chosen.items()
        for needed in pack.requires
        if needed not in chosen
    ]
    if gaps:
        listed = "; ".join(f"{gap['from']} requires {gap['requires']}" for gap in gaps)
        raise BootError(f"required packs are not selected: {listed}", problem="missing_pack_dependencies", missing=gaps)
    sorter = TopologicalSorter({name: pack.requires for name, pack in chosen.items()})
    try:
        sorter.prepare()
    except CycleError as error:
        cycle = error.args[1][::-1]
        message = f"packs require each other: {' > '.join(cycle)}"
        raise BootError(message, problem="circular_pack_dependency", cycle=cycle) from None
    ordered, ready = [], set(sorter.get_ready())
    while ready:
        name = next(name for name in chosen if name in ready)
        ordered.append(chosen[name])
        sorter.done(name)
        ready = ready - {name} | set(sorter.get_ready())
    return ordered


def _check_declarations(pack: Pack) -> None:
    if not pack.intentionally_verbless and not any(handler.public for handler in pack.handlers):
        raise BootError(f"the pack {pack.name} has no public verb", problem="verbless_pack", name=pack.name)
    if "*" in pack.brain_consumer_kinds():
        raise BootError(f"the pack {pack.name} declares the reserved consumer kind '*'", problem="invalid_input")
    reading = {handler.name for handler in pack.handlers if handler.public and handler.category == "Assertive"}
    if others := [name for name in pack.open_to_agents if name not in reading]:
        message = f"the pack {pack.name} opens {others[0]} to agents, which is not one of its Assertive verbs"
        raise BootError(message, problem="invalid_input")
    for handler in pack.handlers:
        for param in _ENVELOPE_PARAMS:
            if param in handler.params.model_fields:
                message = f"{handler.name} of the pack {pack.name} declares the reserved parameter {param}"
                raise BootError(message, problem="reserved_envelope_param", verb=handler.name, param=param)


def _check_verbs_differ(packs: Sequence[Pack]) -> None:
    owners: dict[str, str] = {}
    for pack in packs:
        for name in (handler.name for handler in pack.handlers if handler.public):
            if name in owners:
                message = f"the packs {owners[name]} and {pack.name} both declare the verb {name}"
                raise BootError(
                    message, problem="verb_collision", verb=name, first_pack=owners[name], second_pack=pack.name
                )
            owners[name] = pack.name
