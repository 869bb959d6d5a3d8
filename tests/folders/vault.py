"""A folder of Markdown files, and the graph that a store makes of it."""

import tarfile

from khive_desktop.model.pages import is_page_text, is_placeholder
from khive_desktop.model.records import is_live, label_of
from khive_desktop.store.tables import EDGES, ENTITIES, NOTES


def write(root, files):
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(text if isinstance(text, bytes) else text.encode())
    return root


def unpacked(data, name, into):
    with tarfile.open(data / "vaults" / f"{name}.tar.gz") as archive:
        archive.extractall(into, filter="data")
    return into / name


def snapshot(root):
    """Every name in a folder, with its bytes and times."""
    return {
        path: (path.is_file() and path.read_bytes(), path.stat().st_mtime_ns, path.stat().st_ctime_ns)
        for path in [root, *root.rglob("*")]
    }


class Picture:
    """The live graph by names. A placeholder's name ends in a question mark."""

    def __init__(self, reader):
        live = [entity for entity in reader.select(ENTITIES) if is_live(entity)]
        name = {entity.seq: entity.name + "?" * is_placeholder(entity) for entity in live}
        self.names = sorted(name.values())
        self.entities = {name[entity.seq]: entity for entity in live}
        edges = [edge for edge in reader.select(EDGES) if is_live(edge)]
        self.edges = {
            (name[edge.source_seq], label_of(edge), name[edge.target_seq]): edge
            for edge in edges
            if edge.source_seq in name and edge.target_seq in name
        }
        self.links = {(source, target) for source, _, target in self.edges}
        notes = {note.seq: note for note in reader.select(NOTES) if is_live(note) and is_page_text(note)}
        self.texts = {note.properties["khive:page"]: note.content for note in notes.values()}
        self.owners = {
            notes[edge.source_seq].properties["khive:page"]: edge.target_id
            for edge in edges
            if edge.source_seq in notes
        }
        self.paths = {entity_id: path for path, entity_id in self.owners.items()}

    def id(self, name):
        return self.entities[name].id

    def files_linked_from(self, path):
        return {self.paths.get(edge.target_id) for edge in self.edges.values() if edge.source_id == self.owners[path]}


class Vault:
    """Changes files and then compares, with no watcher."""

    def __init__(self, kg, root):
        self.kg, self.root = kg, root
        root.mkdir(exist_ok=True)

    def add(self, files, **rules):
        self.report = self.kg("desktop.add_folder", path=str(write(self.root, files)), **rules)
        self.id = self.report["folder"]["id"]
        return self.now

    def compare(self):
        self.report = self.kg("desktop.compare_folder", id=self.id)
        return self.now

    def save(self, files):
        write(self.root, files)
        return self.compare()

    def delete(self, *paths):
        for path in paths:
            (self.root / path).unlink()
        return self.compare()

    def move(self, old, new):
        (self.root / new).parent.mkdir(parents=True, exist_ok=True)
        (self.root / old).replace(self.root / new)

    def merge(self, into, *others):
        now = self.now
        self.kg("desktop.merge", into_id=now.id(into), from_ids=[now.id(other) for other in others])

    @property
    def now(self):
        return self.kg.read(Picture)
