"""The viewer's addresses."""

import asyncio
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import Depends, FastAPI, HTTPException, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from pydantic import ValidationError

from impasto.errors import require
from impasto.files.scan import open_scan
from impasto.host import count_threads
from impasto.viewer.export import Export
from impasto.viewer.files import File, Files
from impasto.viewer.previews import Previews
from impasto.viewer.settings import Settings
from impasto.web.server import page
from impasto.web.tiles import TILE, as_png, tile_region

OVERVIEW = 4096
THUMBNAIL = 96

Format = Literal["jpeg", "png", "tiff", "webp", "avif", "dzi"]


def _parsed(settings: str) -> Settings:
    try:  # By hand, because FastAPI reads `Json[Settings]` from an address only in its latest releases.
        return Settings.model_validate_json(settings)
    except ValidationError as error:
        faults = [{**fault, "loc": ("settings", *fault["loc"])} for fault in error.errors()]
        raise RequestValidationError(faults) from error


Chosen = Annotated[Settings, Depends(_parsed)]
"""Settings travel as JSON in the address, so the server keeps no state that a page could outlive."""


def _listed(file: File) -> dict[str, Any]:
    return {"id": file.id, "name": file.name, "folder": file.path.is_dir()}


def _serve_files(app: FastAPI, files: Files) -> None:
    @app.put("/files")
    async def upload(name: str, request: Request) -> dict[str, Any]:
        return _listed(await files.receive(name, request.stream()))

    @app.get("/files/{number}/thumbnail")
    def thumbnail(number: int) -> Response:
        scan = open_scan(files[number].path)
        side = min(*scan.size, 4 * THUMBNAIL)
        return as_png(scan.image.gravity("centre", side, side), side / THUMBNAIL)


def _serve_previews(app: FastAPI, files: Files, previews: Previews, folder: Path, threads: Executor) -> None:
    turns = asyncio.Semaphore(count_threads())

    @app.get("/files/{number}/overview")
    def overview(number: int) -> Response:
        image = previews.whole(number)
        return as_png(image, max(image.width, image.height) / OVERVIEW)

    @app.get("/preview")
    def preview(settings: Chosen, format: Format = "jpeg") -> dict[str, Any]:
        plan = previews.preview(settings).plan
        summary = plan.summary()
        return {
            "size": plan.geometry.size._asdict(),
            "scale": plan.geometry.scale,
            "tile": TILE,
            "credit": files.tidy(summary.texture),
            "legend": {colour: files.tidy(name) for colour, name in summary.legend.items()},
            "notices": [*map(files.tidy, summary.notices)],
            "command": files.tidy(settings.command(files, previews.destination(settings, format, folder))),
        }

    @app.get("/tiles/{column}/{row}")
    async def tile(
        request: Request,
        settings: Chosen,
        column: int,
        row: int,
        shrink: Annotated[int, Query(ge=1, le=64)] = 1,
        sources: bool = False,
    ) -> Response:
        def render() -> Response:
            region = tile_region(previews.preview(settings).plan.geometry.size, column, row)
            return as_png(previews.block(settings, sources, region), shrink)

        async with turns:
            if await request.is_disconnected():  # The page moved on while this waited its turn.
                return Response(status_code=204)
            return await asyncio.wrap_future(threads.submit(render))


def _serve_exports(
    app: FastAPI, files: Files, previews: Previews, folder: Path, exports: list[Export]
) -> None:
    @app.post("/export")
    def start(settings: Chosen, format: Format) -> None:
        require(all(each.state != "running" for each in exports), "an export is running; wait, or cancel it")
        exports[:] = [Export(settings, files, previews.destination(settings, format, folder))]

    @app.get("/export")
    def status() -> dict[str, Any] | None:
        for export in exports:
            path, fault = files.tidy(str(export.path.absolute())), files.tidy(export.fault)
            return {"state": export.state, "progress": export.progress, "path": path, "fault": fault}
        return None

    @app.delete("/export")
    def cancel() -> None:
        for export in exports:
            export.cancel()

    @app.get("/export/file")
    def download() -> FileResponse:
        for export in exports:
            if export.state == "done" and export.path.is_file():
                return FileResponse(export.path, filename=files.tidy(export.path.name))
        raise HTTPException(404, "there is no finished export")


@contextmanager
def viewer(source: Path | None, references: Sequence[Path], folder: Path) -> Iterator[FastAPI]:
    """The app, which exports into `folder`. Leaving cancels an export and removes the dropped files."""
    with ExitStack() as stack:
        files = Files(Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="impasto-"))))
        previews = stack.enter_context(closing(Previews(files)))
        threads = stack.enter_context(ThreadPoolExecutor(count_threads()))
        require(not (source and source.is_dir()), f"{source}: it is a folder; name one picture")
        given = {
            "input": source and _listed(files.add(source)),
            "references": [_listed(files.add(path)) for path in references],
        }
        exports: list[Export] = []
        app = page(Path(__file__).parent / "static", files.tidy)
        app.get("/given")(lambda: given)
        _serve_files(app, files)
        _serve_previews(app, files, previews, folder, threads)
        _serve_exports(app, files, previews, folder, exports)
        try:
            yield app
        finally:
            for export in exports:
                export.cancel()
