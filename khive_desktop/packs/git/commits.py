"""Commits as notes, each annotating its project and preceding its children."""

import uuid
from collections.abc import Mapping, Sequence

from khive_desktop.formats.git.history import Commit
from khive_desktop.model.records import Entity, Note
from khive_desktop.packs.kg.link import Link, new_edge
from khive_desktop.store.tables import NOTES
from khive_desktop.store.transaction import Transaction

_COMMITS = uuid.UUID("7c0f1b0e-55d4-4b6c-9a43-0d6f3c1e8a27")


def note_id(namespace: str, sha: str) -> str:
    """A commit has one note in a namespace, however many clones and forks hold it, and whatever is edited in it."""
    return str(uuid.uuid5(_COMMITS, f"{namespace} {sha}"))


def _note(tx: Transaction, commit: Commit, full_id: str) -> Note:
    content = commit.message or "(no message)"
    properties = {
        "sha": commit.sha,
        "parents": commit.parents,
        "author": commit.author.name,
        "author_email": commit.author.email,
        "authored_at": commit.author.time,
        "committer": commit.committer.name,
        "committed_at": commit.committer.time,
    }
    return Note(
        *(tx.next_seq(NOTES), full_id, tx.author.namespace, "commit", content, tx.now, tx.now),
        name=commit.sha[:7],
        properties={name: value for name, value in properties.items() if value},
    )


def record_commits(
    tx: Transaction, project: Entity, commits: Sequence[Commit], children: Mapping[str, Sequence[str]]
) -> int:
    """Returns how many were new to the project. A child is there before its parent once a shallow clone has grown."""
    namespace = tx.author.namespace
    pairs = [(parent, commit.sha) for commit in commits for parent in commit.parents]
    pairs += [(commit.sha, child) for commit in commits for child in children[commit.sha]]
    ids = {sha: note_id(namespace, sha) for sha in {*children, *(sha for pair in pairs for sha in pair)}}
    stored = {note.id: note for note in tx.with_ids(NOTES, ids.values())}
    notes = {sha: stored[full_id] for sha, full_id in ids.items() if full_id in stored}
    new = {commit.sha: _note(tx, commit, ids[commit.sha]) for commit in commits if commit.sha not in notes}
    tx.add_all(list(new.values()))
    notes |= new

    def is_missing(link: Link) -> bool:
        is_fresh = link.source.id not in stored
        return is_fresh or not tx.edge_at(namespace, link.source.seq, link.target.seq, link.relation)

    ties = [*filter(is_missing, (Link(notes[commit.sha], project, "annotates") for commit in commits))]
    steps = (Link(notes[a], notes[b], "precedes") for a, b in dict.fromkeys(pairs) if a in notes and b in notes)
    tx.add_all([new_edge(tx, link) for link in (*ties, *filter(is_missing, steps))])
    return len(ties)
