"""Stops a scenario again and again, each time going on from the files that the last stop left.

A rehearsal, which nothing stops, tells what must be seen after each act, and which calls the act makes.
"""

import os
import re
from collections import Counter
from unittest.mock import patch

from khive_desktop.store import store
from khive_desktop.store.backups import making
from tests.stress.power import unsynced
from tests.stress.scenarios import Act
from tests.stress.victim import Victim, calls_in
from tests.stress.world import World

_NO_ROOM = re.compile("full|No space left")
# So that one act which is hard to get through does not take all of a scenario's stops.
_MOST_STOPS_A_ROUND = 12
_TWO_DAYS = 2 * 86400


class Run:
    """Acts are numbered from the opening, 0, to the closing. `sights[n]` is what there is to see after act n."""

    def __init__(self, scenario, chance):
        self.world, self.chance = scenario.world, chance
        opening = Act(scenario.opening, World.open, weight=2 if scenario.acts else 50)
        self.acts = [opening, *scenario.acts, Act("closing", World.close, weight=1)]
        self.sights, self.calls, self.seconds = [], [], []
        #: By kind of act, and then by way of stopping or by outcome.
        self.tally = Counter()
        self._trace = self.world.inputs / "trace"
        self._rehearse()
        self._start_over()

    def _rehearse(self):
        for number, act in enumerate(self.acts):
            acts = [self.acts[0], act] if number else [act]
            # Audit rows and checkpoints are not waited for, so they may be half written when an act is acknowledged.
            with patch.multiple(store, _EVENT_DELAY_SECONDS=3600, FOLD_EVERY_SECONDS=3600):
                victim = Victim(self.world, [*acts, self.acts[-1]], pause_at={len(acts) - 1, len(acts)})
            with victim.traced(self._trace):
                victim.go()
                victim.hear("paused")
            victim.end()
            assert not victim.refusal, victim.refusal
            calls = list(calls_in(self._trace))
            assert not (faults := unsynced(calls)), f"{act.kind}: {faults}"
            # strace counts the calls of each thread apart.
            by_thread = Counter((call.name, call.thread) for call in calls)
            self.calls.append({name: count for (name, _), count in reversed(by_thread.most_common())})
            self.seconds.append(victim.seconds[len(acts) - 1])
            self.sights.append(self.world.look())

    def _start_over(self):
        self.world.go_back("start")
        self._reached = self._stops = 0

    def stop(self, way):
        """Returns whether it hit an act."""
        numbers = [0, *range(self._reached + 1, len(self.acts))]
        weights = [self.acts[number].weight for number in numbers]
        # Mostly the next act, so that stops follow each other on the same files.
        weights[1] *= 3 if len(numbers) > 2 else 1
        (place,) = self.chance.choices(range(len(numbers)), weights)
        victim = Victim(self.world, [self.acts[number] for number in numbers], pause_at={place})
        is_stopped = way(self, victim, numbers[place])
        is_hit = is_stopped and victim.begun > victim.done
        acknowledged = numbers[victim.done - 1] if victim.done > 1 else self._reached
        under_way = numbers[victim.done] if is_hit else None
        self._judge(acknowledged, under_way, victim.refusal)
        if is_hit:
            self.tally[self.acts[under_way].kind, way.__name__] += 1
        for number, seconds in zip(numbers[:place], victim.seconds, strict=False):
            self.seconds[number] = seconds
        self._stops += 1
        is_through = self._reached >= len(self.acts) - 2 and (len(self.acts) > 2 or victim.done)
        if is_through or self._stops == _MOST_STOPS_A_ROUND:
            self.tidy()
        return is_hit

    def _judge(self, acknowledged, under_way, refusal):
        sight, before = self.world.look(), self.sights[acknowledged]
        self._reached = acknowledged
        if sight != before:
            assert under_way, f"an acknowledged act was lost: {sight} is not {before}"
            kind = self.acts[under_way].kind
            assert sight == self.sights[under_way], f"{kind} left half a step, or lost one: {sight} is not {before}"
            assert not refusal or refusal["domain_disposition"] == "unknown", f"{kind} was done, yet said {refusal}"
            self._reached = under_way
            self.tally[kind, "whole"] += 1

    def tidy(self):
        """Whatever the stops left must be gone after an ordinary session, some days on."""
        world = self.world
        for name in world.litter():
            long_ago = (world.folder / name).stat().st_mtime - _TWO_DAYS
            os.utime(world.folder / name, (long_ago, long_ago))
        world.open()
        making.back_up(world.path, world.key)
        world.close()
        assert not (litter := world.litter()), f"left behind: {litter}"
        self._start_over()

    def _inject(self, victim, number, among, effect, onwards=""):
        counts = {name: count for name, count in self.calls[number].items() if re.fullmatch(among, name)}
        counts = counts or {"pwrite64": 1}
        # A rename matters as much as many writes.
        (name,) = self.chance.choices(list(counts), [count**0.5 for count in counts.values()])
        injection = f"--inject={name}:{effect}:when={self.chance.randint(1, counts[name])}{onwards}"
        with victim.traced(self._trace, injection):
            victim.go()
            return victim.end()

    def timer(self, victim, number):
        """SIGKILL at a random moment. The product's own child, if there is one, is left to find out."""
        victim.go()
        if self.acts[number].needs_child:
            victim.hear("working")
        victim.kill_after(self.chance.random() * self.seconds[number])
        is_killed = victim.end()
        assert not victim.refusal, victim.refusal
        return is_killed

    def call(self, victim, number):
        """SIGKILL just before a random call that changes a file, for whichever process makes it."""
        is_killed = self._inject(victim, number, ".*", "signal=KILL")
        assert not victim.refusal or "ended early, with status -9" in victim.refusal["message"], victim.refusal
        return is_killed or bool(victim.refusal)

    def full_disk(self, victim, number):
        """From a random call on, every call of its kind finds the disk full."""
        self._inject(victim, number, "pwrite64|sendfile|f.*sync|mkdir.*|rename.*", "error=ENOSPC", "+")
        assert not victim.refusal or _NO_ROOM.search(victim.refusal["message"]), victim.refusal
        return bool(victim.refusal)
