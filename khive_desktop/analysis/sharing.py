"""Projects a graph of two kinds: the pairs of members that share a group, as authors share a paper."""

from typing import NamedTuple

import numpy as np

from khive_desktop.analysis.arrays import rank_in_run
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.graph import Indices

MOST_SHARES = 10_000_000


class Sharing(NamedTuple):
    """Membership `i` puts `member[i]` in `group[i]`, and `membership` has that of each edge that was given.

    Pair `p` joins `source[p]` and `target[p]`. It has a share `s` for each group that they have in common: `pair[s]` is
    `p`, and `first[s]` and `second[s]` are their memberships of that group.
    """

    membership: Indices
    member: Indices
    group: Indices
    source: Indices
    target: Indices
    pair: Indices
    first: Indices
    second: Indices


def shared_groups(n: int, member: Indices, group: Indices) -> Sharing:
    memberships, membership = np.unique(group.astype(np.int64) * n + member, return_inverse=True)
    groups, members = np.divmod(memberships, max(n, 1))
    earlier = rank_in_run(groups)
    if (shares := int(earlier.sum())) > MOST_SHARES:
        raise InvalidInput(
            f"this projection would join pairs {shares:,} times, and the limit is {MOST_SHARES:,}; "
            f"one record alone joins {earlier.max() + 1:,}"
        )
    second = np.repeat(np.arange(len(members)), earlier)
    first = second - 1 - rank_in_run(second)
    pairs, pair = np.unique(members[first] * n + members[second], return_inverse=True)
    arrays = (membership, members, groups, *np.divmod(pairs, max(n, 1)), pair, first, second)
    return Sharing(*(array.astype(np.int32) for array in arrays))
