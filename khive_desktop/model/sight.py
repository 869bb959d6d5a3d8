"""How much of a store an agent sees. The owner has no such limit."""

from collections.abc import Sequence
from typing import NamedTuple

from khive_desktop.model.unshared import is_unshared, unshared_in


class Sight(NamedTuple):
    """No agent sees another's unshared memories, and one that is not trusted does not see the trash."""

    agent: str
    is_trusted: bool = False
    #: All that tells one agent without a name from another.
    session_id: str | None = None

    def covers(self, namespace: str) -> bool:
        return not is_unshared(namespace) or namespace.startswith(unshared_in("", self.agent))

    def with_own(self, namespaces: Sequence[str]) -> tuple[str, ...]:
        """The namespaces, and the agent's unshared twin of each."""
        shared = [namespace for namespace in namespaces if not is_unshared(namespace)]
        return (*shared, *(unshared_in(namespace, self.agent) for namespace in shared))
