import asyncio


async def until(predicate, seconds=60):
    """Runs the loop until `predicate()` is true and returns its value. The deadline only ends a failing test."""
    async with asyncio.timeout(seconds):
        while not (value := predicate()):  # noqa: ASYNC110
            await asyncio.sleep(0.005)
    return value
