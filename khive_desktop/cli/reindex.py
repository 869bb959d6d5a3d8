"""The `reindex` command, which is the one that may use the network."""

import asyncio
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from khive_desktop.cli.session import AsJson, ConfigFile, Db, show, show_status, unlocked
from khive_desktop.model.errors import Cancelled, InvalidInput
from khive_desktop.model.records import counted

if TYPE_CHECKING:
    from khive_desktop.search.meaning import Meaning


def _show_embedding(engine: "Meaning") -> None:
    show_status(f"Embedding {engine.status.fraction:.0%}")


def _provide_model(meaning: "Meaning", source: Path | None) -> bool:
    """Returns whether it was downloaded."""
    from khive_desktop.search import models

    folder = models.default_folder()
    if source and meaning.model != models.DEFAULT:
        raise InvalidInput("--model-folder installs the default model, but KHIVE_EMBEDDING_MODEL names another")
    if source:
        models.copy(source, folder)
    elif meaning.model == models.DEFAULT and not models.is_whole(models.folder_in_use()):
        models.download(folder, lambda fraction: show_status(f"Downloading the model {fraction:.0%}"))
        return True
    return False


def reindex(
    db: Db = None,
    model_folder: Annotated[
        Path | None, typer.Option(help="Take the model's files from this folder, and use no network.")
    ] = None,
    afresh: Annotated[bool, typer.Option("--all", help="Embed everything again, and rebuild the index.")] = False,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Fetch the embedding model if needed, and embed all that is waiting."""
    from khive_desktop.search import models

    with unlocked(db, as_json, config) as registry:
        registry.runtime.store.check_writable()
        engines = registry.runtime.engines
        for engine in engines:
            engine.status_changed.connect(partial(_show_embedding, engine))
        meaning = next((engine for engine in engines if engine.model == models.DEFAULT), engines.default)
        try:
            show_status("Reading PDFs")
            if afresh:
                asyncio.run(registry.pdf_index.start_afresh())
            asyncio.run(registry.pdf_index.catch_up())
            downloaded = _provide_model(meaning, model_folder)
            meaning.model_replaced()
            embedded = asyncio.run(engines.catch_up(afresh=afresh))
            for runtime in list(registry.backends)[1:]:
                if runtime.meaning.model and not runtime.store.read_only:
                    embedded += asyncio.run(runtime.engines.catch_up(afresh=afresh))
        except KeyboardInterrupt:
            raise Cancelled("stopped; run reindex again to go on from here") from None
        finally:
            show_status("")
    result = {"model": engines.default.model, "downloaded": downloaded, "embedded": embedded}
    show(as_json, result, f"Embedded {counted(embedded, 'record')}. Search by meaning is up to date.")
