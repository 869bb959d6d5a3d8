"""Under load, Wine 8 may lose the byte that wakes a loop of asyncio. So the tests' loops also wake by themselves."""

from asyncio.windows_events import IocpProactor

_LONGEST_SLEEP = 0.05
_select = IocpProactor.select


def _select_briefly(self, timeout=None):
    return _select(self, _LONGEST_SLEEP if timeout is None else min(timeout, _LONGEST_SLEEP))


IocpProactor.select = _select_briefly
