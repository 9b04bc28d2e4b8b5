"""Serve a page until Ctrl-C."""

import secrets
import socket
import threading
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles

from impasto.errors import ImpastoError, OptionError, os_reason
from impasto.web.guard import OWN_MACHINE, Guard


def page(folder: Path, tidy: Callable[[str], str] = str) -> FastAPI:
    """An app that serves a folder's `index.html`. Its faults reach the page as one line, after `tidy`."""
    app = FastAPI(openapi_url=None)
    app.mount("/shared", StaticFiles(directory=Path(__file__).parent / "static"))
    app.mount("/static", StaticFiles(directory=folder))
    app.get("/")(lambda: FileResponse(folder / "index.html"))

    @app.exception_handler(ImpastoError)
    def refuse(_request: Request, error: ImpastoError) -> JSONResponse:
        return JSONResponse({"detail": tidy(str(error))}, 400)

    @app.exception_handler(RequestValidationError)
    def refuse_form(_request: Request, error: RequestValidationError) -> JSONResponse:
        fault = error.errors()[0]
        return JSONResponse({"detail": f"{fault['loc'][-1]}: {fault['msg'].lower()}"}, 400)

    return app


def serve(app: FastAPI, host: str, port: int, *, browser: bool) -> None:
    """The link is printed once the server listens."""
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        reason = os_reason(error).partition(" (")[0]
        raise OptionError(f"cannot listen on {host}, port {port}: {reason}; choose another") from error
    token = None if host in OWN_MACHINE else secrets.token_urlsafe(24)
    name = socket.gethostname() if host in ("", "0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    link = f"http://{name}:{listener.getsockname()[1]}/" + f"?token={token}" * bool(token)
    config = uvicorn.Config(
        Guard(app, host, token),
        interface="asgi3",
        lifespan="off",
        log_level="error",
        proxy_headers=False,
        timeout_graceful_shutdown=2,
    )
    with listener, suppress(KeyboardInterrupt):
        print(f"Open {link}  (Ctrl-C stops it)", flush=True)
        if browser:
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
        uvicorn.Server(config).run([listener])
