"""Serve a page until Ctrl-C."""

import logging
import os
import secrets
import socket
import threading
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles

from impasto.errors import ImpastoError, OptionError, os_reason
from impasto.web.guard import OWN_MACHINE, Guard

# Python would ask Windows's registry, which may call `.js` plain text. No browser runs that as a module.
MEDIA_TYPES = {".css": "text/css", ".html": "text/html", ".js": "text/javascript"}


class PageFiles(StaticFiles):
    def file_response(self, full_path: str | os.PathLike[str], *others: Any, **named: Any) -> Response:
        response = super().file_response(full_path, *others, **named)
        if media_type := MEDIA_TYPES.get(Path(full_path).suffix):
            response.headers["Content-Type"] = f"{media_type}; charset=utf-8"
        return response


def page(folder: Path, tidy: Callable[[str], str] = str) -> FastAPI:
    """An app that serves a folder's `index.html`. Its faults reach the page as one line, after `tidy`."""
    app = FastAPI(openapi_url=None)
    app.mount("/shared", PageFiles(directory=Path(__file__).parent / "static"))
    app.mount("/static", PageFiles(directory=folder))
    app.get("/")(lambda: FileResponse(folder / "index.html", media_type=MEDIA_TYPES[".html"]))

    @app.exception_handler(ImpastoError)
    def refuse(_request: Request, error: ImpastoError) -> JSONResponse:
        return JSONResponse({"detail": tidy(str(error))}, 400)

    @app.exception_handler(RequestValidationError)
    def refuse_form(_request: Request, error: RequestValidationError) -> JSONResponse:
        fault = error.errors()[0]
        return JSONResponse({"detail": f"{fault['loc'][-1]}: {fault['msg'].lower()}"}, 400)

    return app


def new_token() -> str:
    return secrets.token_urlsafe(24)


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        reason = os_reason(error).partition(" (")[0]
        raise OptionError(f"cannot listen on {host}, port {port}: {reason}; choose another") from error


def serve(app: FastAPI, host: str, port: int, *, browser: bool) -> None:
    """Under a link that lasts for this run."""
    with listen(host, port) as listener:
        serve_on(listener, app, host, new_token(), browser=browser)


def serve_on(listener: socket.socket, app: FastAPI, host: str, token: str, *, browser: bool) -> None:
    """Print the link, and answer. The token is asked for only if other machines could connect."""
    required = None if host in OWN_MACHINE else token
    name = socket.gethostname() if host in ("", "0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    link = f"http://{name}:{listener.getsockname()[1]}/" + f"?token={token}" * bool(required)
    config = uvicorn.Config(
        Guard(app, host, required),
        interface="asgi3",
        lifespan="off",
        log_level="error",
        proxy_headers=False,
        timeout_graceful_shutdown=2,
    )
    server = uvicorn.Server(config)
    # Requests that Ctrl-C cuts short would each print a traceback.
    logging.getLogger("uvicorn.error").addFilter(lambda _: not server.should_exit)
    with suppress(KeyboardInterrupt):
        print(f"Open {link}  (Ctrl-C stops it)", flush=True)
        if browser:
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
        server.run([listener])
