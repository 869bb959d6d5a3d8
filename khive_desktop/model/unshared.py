"""Where an untrusted agent's memories wait until the owner shares them.

Each namespace has a twin for each agent, which only that agent sees. So whatever keeps to its caller's namespaces
leaves them out, and sharing one is moving it to the namespace that it was meant for.
"""

import hashlib
import re

#: Fits the namespaces that `is_unshared` does, in SQL.
UNSHARED_GLOB = f"unshared-{'[0-9a-f]' * 16}:*"
_PREFIX = re.compile(r"unshared-[0-9a-f]{16}:")


def digest_of(agent: str) -> str:
    """A name may hold colons, and be as long as a whole namespace."""
    return hashlib.sha256(agent.encode()).hexdigest()[:16]


def unshared_in(namespace: str, agent: str) -> str:
    return f"unshared-{digest_of(agent)}:{namespace}"


def is_unshared(namespace: str) -> bool:
    return _PREFIX.match(namespace) is not None


def shared_as(namespace: str) -> str:
    prefix = _PREFIX.match(namespace)
    return namespace[prefix.end() :] if prefix else namespace
