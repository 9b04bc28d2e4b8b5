"""One run of the viewer."""

import secrets
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Depends, FastAPI, HTTPException, Request, Response

from impasto.errors import require
from impasto.host import count_threads
from impasto.viewer import routes
from impasto.viewer.export import Exports
from impasto.viewer.files import Files
from impasto.viewer.form import form
from impasto.viewer.job import Job
from impasto.viewer.previews import Previews
from impasto.viewer.roles import Role, inspect
from impasto.viewer.screen import Screen
from impasto.web.server import PageFiles, page


def _given(files: Files, source: Path | None, references: Sequence[Path]) -> dict[str, Any]:
    def listed(path: Path, role: Role) -> dict[str, Any]:
        return files.add(path).listed() | ({} if path.is_dir() else inspect(path, role))

    require(not (source and source.is_dir()), f"{source}: it is a folder; name one picture")
    return {
        "painting": source and listed(source, "painting"),
        "references": [listed(path, "reference") for path in references],
    }


def _serve_run(app: FastAPI, given: dict[str, Any]) -> APIRouter:
    """A router for all that belongs to this run. A file's number means another file in the next one."""
    start = {"run": secrets.token_hex(8), "form": form(), "given": given, "work": None}
    app.get("/given")(lambda: start)

    def check(run: str) -> None:
        if run != start["run"]:
            raise HTTPException(410, "the viewer was restarted, so this page is out of date; reload it")

    router = APIRouter(dependencies=[Depends(check)])

    @router.post("/work")
    def remember(work: dict[str, Any]) -> None:
        """The page's own state, for a tab that is opened later."""
        start["work"] = work

    return router


def _serve_site(app: FastAPI, exports: Exports) -> None:
    """A published page does not zoom when it is opened as a file."""

    @app.get("/site/{path:path}")
    async def site(path: str, request: Request) -> Response:
        if not exports.site:
            raise HTTPException(404, "nothing has been published")
        return await PageFiles(directory=exports.site, check_dir=False).get_response(path, request.scope)


@contextmanager
def viewer(source: Path | None, references: Sequence[Path], folder: Path) -> Iterator[FastAPI]:
    """The app, which exports into `folder`. Leaving cancels an export and removes the temporary files."""
    with ExitStack() as stack:
        files = Files(Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="impasto-"))), folder)
        previews = stack.enter_context(closing(Previews(files)))
        threads = stack.enter_context(ThreadPoolExecutor(count_threads()))
        exports = stack.enter_context(closing(Exports(files.tidy)))
        app = page(Path(__file__).parent / "static", files.tidy)
        router = _serve_run(app, _given(files, source, references))
        routes.serve_files(router, files, previews)
        routes.serve_screen(router, Screen(files, previews), threads)
        routes.serve_exports(
            router, files, exports, partial(Job, files=files, previews=previews, folder=folder)
        )
        app.include_router(router)
        _serve_site(app, exports)
        yield app
