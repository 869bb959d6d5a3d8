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


def _provide_model(name: str | None, source: Path | None) -> bool:
    """Returns whether it was downloaded."""
    from khive_desktop.search import models

    model = models.BUILT_IN.get(name or "")
    if source and not model:
        raise InvalidInput("--model-folder installs a built-in model, but KHIVE_EMBEDDING_MODEL names another")
    if source and model:
        models.copy(source, models.default_folder(model), model)
    elif model and not models.is_whole(models.folder_in_use(model), model):
        folder = models.default_folder(model)
        models.download(folder, lambda fraction: show_status(f"Downloading the model {fraction:.0%}"), model)
        return True
    return False


def reindex(
    db: Db = None,
    model_folder: Annotated[
        Path | None, typer.Option(help="Take the model's files from this folder, and use no network.")
    ] = None,
    afresh: Annotated[bool, typer.Option("--all", help="Embed everything again, and rebuild the index.")] = False,
    multilingual: Annotated[
        bool | None, typer.Option("--multilingual/--english", help="Use this model for the store from now on.")
    ] = None,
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
        meaning = next((engine for engine in engines if engine.model in models.BUILT_IN), engines.default)
        try:
            show_status("Reading PDFs")
            if afresh:
                asyncio.run(registry.pdf_index.start_afresh())
            asyncio.run(registry.pdf_index.catch_up())
            chosen = None if multilingual is None else models.MULTILINGUAL if multilingual else models.ENGLISH
            downloaded = _provide_model(chosen.name if chosen else meaning.model, model_folder)
            if chosen:
                asyncio.run(meaning.choose(chosen))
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
