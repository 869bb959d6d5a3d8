"""The commits that a digest has yet to record, so that each further call does not walk the whole history again.

It only saves time, and is outside the journal: a digest's last call always looks at the history itself.
"""

from collections.abc import Sequence

from khive_desktop.store.transaction import Transaction

#: A commit's hash, and those of its children.
Waiting = tuple[str, list[str]]

SCHEMA = (
    """CREATE TABLE IF NOT EXISTS git_backlog (
        project_id TEXT NOT NULL,
        head TEXT NOT NULL,
        place INTEGER NOT NULL,
        sha TEXT NOT NULL,
        children TEXT NOT NULL,
        PRIMARY KEY (project_id, head, place)
    ) STRICT, WITHOUT ROWID""",
    "CREATE INDEX IF NOT EXISTS erased_with_git_project ON git_backlog (project_id)",
)


def take(tx: Transaction, project_id: str, head: str, count: int) -> list[Waiting]:
    """The next `count` commits, if even more are waiting; otherwise none."""
    sql = "SELECT place, sha, children FROM git_backlog WHERE project_id = ? AND head = ? ORDER BY place LIMIT ?"
    rows = tx.db.execute(sql, (project_id, head, count + 1)).fetchall()
    if len(rows) <= count:
        return []
    sql = "DELETE FROM git_backlog WHERE project_id = ? AND head = ? AND place < ?"
    tx.db.execute(sql, (project_id, head, rows[-1][0]))
    return [(sha, children.split()) for _, sha, children in rows[:-1]]


def replace(tx: Transaction, project_id: str, head: str, waiting: Sequence[Waiting]) -> None:
    """Also forgets the backlogs of projects that are gone."""
    tx.db.execute("DELETE FROM git_backlog WHERE project_id = ?", [project_id])
    tx.db.execute("DELETE FROM git_backlog WHERE project_id NOT IN (SELECT id FROM entities)")
    rows = ((project_id, head, place, sha, " ".join(children)) for place, (sha, children) in enumerate(waiting))
    tx.db.executemany("INSERT INTO git_backlog VALUES (?, ?, ?, ?, ?)", rows)
