"""A small bibliography in the real window, and the ways to its styles and figures."""

from contextlib import asynccontextmanager

from tests.gui.choosing import pick

#: Title, year, journal, citations and authors.
PAPERS = (
    ("Deep residual learning for image recognition, and why depth alone is not enough", 2016, "CVPR", 900, "He Sun"),
    ("Layer normalization", 2016, "arXiv", 100, "Ba Hinton"),
    ("Dropout", 2014, "JMLR", 400, "Srivastava Hinton"),
    ("Rectifiers", 2015, "CVPR", 25, "He Ba"),
    ("Deep belief nets", 2006, "Neural Computation", 225, "Hinton"),
)


@asynccontextmanager
async def with_papers(opened):
    async with opened() as user:
        people = {}
        for title, year, journal, cited, authors in PAPERS:
            properties = {"year": year, "journal": journal, "cited": cited}
            paper = await user.bench.session.do("create", kind="document", name=title, properties=properties)
            for surname in authors.split():
                if surname not in people:
                    people[surname] = await user.bench.session.do("create", kind="person", name=f"A. {surname}")
                ends = {"source_id": paper["id"], "target_id": people[surname]["id"]}
                await user.bench.session.do("link", relation="introduced_by", **ends)
        await user.rest()
        user.map.setFocus()
        await user.press("G")
        yield user


async def style(user, what, column):
    await user.push(what)
    await user.choose("Property or measure")
    await user.type(column)
    await user.press("Return")


async def export_picture(user, path, **choices):
    """Returns the figure of the preview. A choice is the title in a list, or else a value."""
    user.map.setFocus()
    await user.press("Shift+X")
    dialog = user.front
    for name, choice in choices.items():
        if isinstance(choice, str):
            await pick(user, getattr(dialog, name), choice)
        else:
            getattr(dialog, name).setProperty("checked" if isinstance(choice, bool) else "value", choice)
    await user.rest()
    figure = dialog.figure
    await user.push("Export…")
    await user.pick_files(path)
    return figure


def legend_of(user):
    return user.map.legend.legend.words


def captions(user):
    scene = user.view.scene
    return {scene.name(node): scene.caption(node) for node in range(len(scene))}
