import asyncio
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

from khive_desktop.analysis.force import force_layout
from khive_desktop.analysis.worker import run_in_worker, shutdown, warm_up
from khive_desktop.gui.platform.loop import WindowLoop
from khive_desktop.model.errors import InternalError, InvalidInput
from tests.analysis.jobs import report_and_hang
from tests.analysis.shapes import graph, tree


@pytest.fixture(params=["asyncio", "qasync"])
def run(request):
    on_qt = request.param == "qasync"
    factory = (lambda: WindowLoop(request.getfixturevalue("qapp"))) if on_qt else None
    with asyncio.Runner(loop_factory=factory) as runner:
        yield runner.run
    shutdown()


async def hanging_job():
    started = asyncio.get_running_loop().create_future()
    task = asyncio.create_task(run_in_worker(report_and_hang, on_frame=started.set_result))
    return task, await started


def test_a_layout_and_its_frames_come_back_on_the_callers_thread(run):
    threads = []
    xy = run(run_in_worker(force_layout, *tree(3000), seed=4, on_frame=lambda _: threads.append(threading.get_ident())))
    assert np.allclose(xy, force_layout(*tree(3000), seed=4))
    assert set(threads) == {threading.get_ident()}


def test_the_process_stays_warm_through_errors_and_printing(run):
    warm_up()
    first = run(run_in_worker(os.getpid))
    with pytest.raises(InvalidInput, match="outside the graph") as refusal:
        run(run_in_worker(force_layout, *graph(1, [(0, 1)])))
    assert refusal.value.details == {"field": "target"}
    run(run_in_worker(print, "chatter", flush=True))
    assert run(run_in_worker(os.getpid)) == first != os.getpid()


def test_a_long_job_holds_up_no_other_and_ends_when_cancelled(run):
    async def scenario():
        task, pid = await hanging_job()
        assert await run_in_worker(abs, -2) == 2
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        return pid

    with pytest.raises(ProcessLookupError):
        os.kill(run(scenario()), 0)


@pytest.mark.parametrize("end", [lambda pid: os.kill(pid, signal.SIGKILL), lambda _: shutdown()], ids=["crash", "quit"])
def test_a_job_whose_process_ends_fails_and_the_next_one_works(run, end):
    async def scenario():
        task, pid = await hanging_job()
        end(pid)
        with pytest.raises(InternalError, match="ended before its answer"):
            await task
        return await run_in_worker(abs, -2)

    assert run(scenario()) == 2


@pytest.mark.parametrize("ending", ["os._exit(0)", "sys.exit(0)"])
def test_a_busy_process_ends_quietly_with_its_parent(ending):
    program = (
        "import asyncio, os, sys; from khive_desktop.analysis.worker import run_in_worker;"
        "from tests.analysis.jobs import report_and_hang;"
        f"asyncio.run(run_in_worker(report_and_hang, on_frame=lambda _: {ending}))"
    )
    # The child shares the parent's stderr, so this returns only when both have ended.
    command = [sys.executable, "-X", "dev", "-c", program]
    done = subprocess.run(command, capture_output=True, cwd=Path(__file__).parents[2], timeout=60, check=True)
    assert done.stderr == b""
