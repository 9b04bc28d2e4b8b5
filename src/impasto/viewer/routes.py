"""The viewer's addresses."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Executor
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse

from impasto.files.scan import open_scan
from impasto.host import count_threads
from impasto.viewer import masks
from impasto.viewer.export import Exports
from impasto.viewer.files import Files
from impasto.viewer.job import Job
from impasto.viewer.previews import Previews
from impasto.viewer.roles import Role, inspect
from impasto.viewer.screen import OVERVIEW, Screen
from impasto.viewer.settings import Settings
from impasto.web.tiles import as_png

THUMBNAIL = 96


def _parsed(settings: str) -> Settings:
    return Settings.parse(settings)


Chosen = Annotated[Settings, Depends(_parsed)]
"""Settings travel as JSON in the address, so no page can change what another one gets."""


def serve_files(router: APIRouter, files: Files, previews: Previews) -> None:
    @router.put("/files")
    async def upload(name: str, role: Role, request: Request, painting: int | None = None) -> dict[str, Any]:
        opened = await run_in_threadpool(previews.input, painting) if painting else None
        return await files.receive(name, request.stream(), partial(inspect, role=role, painting=opened))

    @router.get("/files/{number}/thumbnail")
    def thumbnail(number: int) -> Response:
        scan = open_scan(files[number].path)
        side = min(*scan.size, 4 * THUMBNAIL)
        return as_png(scan.image.gravity("centre", side, side), side / THUMBNAIL)

    @router.get("/files/{number}/whole")
    def whole(number: int) -> Response:
        scan = previews.input(number).scan
        return as_png(scan.image, max(scan.size) / OVERVIEW)

    @router.get("/masks/{mask}")
    def show_mask(mask: int, painting: int) -> Response:
        return as_png(masks.tinted(previews.input(painting), files[mask].path))

    @router.post("/masks")
    def paint_mask(stroke: masks.Stroke, painting: int, mask: int | None = None) -> dict[str, Any] | None:
        """A new file for each stroke, so that earlier masks stay valid. An empty mask is none."""
        image = masks.painted(previews.input(painting), files[mask].path if mask else None, stroke)
        if not image.getbbox():
            return None
        with files.new("mask.png") as file:
            image.save(file.path)
        return file.listed()


def serve_screen(router: APIRouter, screen: Screen, threads: Executor) -> None:
    turns = asyncio.Semaphore(count_threads())

    async def in_turn(request: Request, render: Callable[[], Response]) -> Response:
        async with turns:
            if await request.is_disconnected():  # The page moved on while this waited its turn.
                return Response(status_code=204)
            return await asyncio.wrap_future(threads.submit(render))

    @router.get("/layout")
    def layout(settings: Chosen) -> dict[str, Any]:
        return screen.layout(settings)

    @router.get("/backdrop")
    def backdrop(settings: Chosen) -> Response:
        return as_png(screen.backdrop(settings))

    @router.get("/tiles/{column}/{row}")
    async def tile(
        request: Request,
        settings: Chosen,
        column: int,
        row: int,
        shrink: Annotated[int, Query(ge=1, le=64)] = 1,
    ) -> Response:
        return await in_turn(request, lambda: as_png(screen.tile(settings, column, row), shrink))

    @router.get("/map/{column}/{row}")
    async def map_tile(
        request: Request,
        settings: Chosen,
        column: int,
        row: int,
        shrink: Annotated[int, Query(ge=1, le=64)] = 1,
        span: Annotated[int, Query(ge=1, le=1024)] = 1,
    ) -> Response:
        return await in_turn(request, lambda: as_png(screen.map_tile(settings, column, row, span), shrink))


def serve_exports(
    router: APIRouter, files: Files, exports: Exports, job_for: Callable[[Settings], Job]
) -> None:
    @router.get("/rehearsal")
    def rehearse(settings: Chosen) -> dict[str, Any]:
        job = job_for(settings)
        return job.report(job.run())

    @router.post("/inputs")
    def keep_inputs(settings: Chosen) -> None:
        job_for(settings).keep_inputs()

    @router.get("/export")
    def status() -> dict[str, Any] | None:
        return exports.last.status() if exports.last else None

    @router.post("/export")
    def start(settings: Chosen) -> None:
        exports.start(partial(job_for, settings))

    @router.delete("/export")
    def cancel() -> None:
        if exports.last:
            exports.last.cancel()

    @router.get("/export/file")
    def download(number: int) -> FileResponse:
        export = exports.last
        if not (export and export.status()["number"] == number and export.file and export.file.is_file()):
            raise HTTPException(404, "that export is no longer offered here; take it from its folder")
        return FileResponse(export.file, filename=files.tidy(export.file.name))
