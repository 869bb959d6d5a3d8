"""The stored records of what the user has chosen beside the graph: folders, verdicts, dismissals and profiles."""

from typing import Literal, NamedTuple

from khive_desktop.model.values import Json

FolderStatus = Literal["watched", "imported", "removed"]
#: Markdown pages, a Zotero data folder, or a bibliography, whose path is that of its one file.
Holds = Literal["pages", "zotero", "bibliography"]
Lifecycle = Literal["active", "inactive", "archived"]
ANY = "*"
RECALL = "recall"


class StoredFolder(NamedTuple):
    seq: int
    id: str
    path: str
    namespace: str
    status: FolderStatus
    ignore: list[str]
    kinds: list[Json]
    holds: Holds = "pages"


class Verdict(NamedTuple):
    """One entity's place in a verdict. Those that share a `key` and differ in `side` are not duplicates."""

    seq: int
    key: str
    entity_id: str
    side: int


class Dismissal(NamedTuple):
    """The user lives with what this rule of validation finds on this record."""

    seq: int
    rule_id: str
    record_id: str


class Profile(NamedTuple):
    """Its `id` is its name. Only the feedback given since the last of its `resets` counts."""

    seq: int
    id: str
    description: str = ""
    consumer_kind: str = RECALL
    lifecycle: Lifecycle = "active"
    created_at: int = 0
    resets: int = 0


class Binding(NamedTuple):
    seq: int
    profile_id: str
    actor: str
    namespace: str
    consumer_kind: str
    priority: int
    created_at: int

    @property
    def key(self) -> tuple[str, str, str, str]:
        return self.profile_id, self.actor, self.namespace, self.consumer_kind

    @property
    def specificity(self) -> int:
        return 4 * (self.actor != ANY) + 2 * (self.namespace != ANY) + (self.consumer_kind != ANY)


class Feedback(NamedTuple):
    """With an `agent`, it counts in that agent's recalls and in no other's."""

    seq: int
    profile_id: str
    resets: int
    signal: str
    target_id: str
    agent: str | None = None


Choice = StoredFolder | Verdict | Dismissal | Profile | Binding | Feedback
