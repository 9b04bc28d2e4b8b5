"""Who may talk to a page's server."""

import ipaddress
import secrets
import socket
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

OWN_MACHINE = ("127.0.0.1", "localhost", "::1")
MAX_UPLOAD = 10**9
MAX_MESSAGE = 2**16
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


@dataclass(frozen=True)
class Guard:
    """Turns away other sites, requests that are too large and, if there is a token, whoever lacks it."""

    app: ASGIApp
    host: str
    token: str | None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        connection = HTTPConnection(scope)
        cookie = f"impasto-{scope['server'][1]}"  # Browsers share cookies among a host's ports.

        async def send_marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS)
                if self.token and not refusal:
                    headers.append("Set-Cookie", f"{cookie}={self.token}; Path=/; HttpOnly; SameSite=Lax")
            await send(message)

        refusal = self._refusal(connection, cookie)
        if scope["type"] != "http":  # No page uses a websocket.
            await send({"type": "websocket.close", "code": 1008})
        elif refusal:
            await JSONResponse({"detail": refusal[1]}, refusal[0])(scope, receive, send_marked)
        else:
            await self.app(scope, receive, send_marked)

    def _refusal(self, connection: HTTPConnection, cookie: str) -> tuple[int, str] | None:
        headers = connection.headers
        host = headers.get("host", "")
        if not self._is_own(host):
            return 403, "this server has another name; use the link that Impasto printed"
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return 403, "other sites may not use this server"
        offered = connection.query_params.get("token") or connection.cookies.get(cookie, "")
        if self.token and not secrets.compare_digest(offered.encode(), self.token.encode()):
            return 403, "use the whole link that Impasto printed, with its token"
        if "transfer-encoding" in headers:
            return 411, "state the length of what is sent"
        limit = MAX_UPLOAD if connection.scope.get("method") == "PUT" else MAX_MESSAGE
        if int(headers.get("content-length", 0)) > limit:
            return 413, "a file may have 1 GB at most; name a larger one on the command line"
        return None

    def _is_own(self, host: str) -> bool:
        """A stranger's name could be made to resolve to this machine. A bare address cannot."""
        try:
            name = urlsplit(f"//{host}").hostname
            if name in OWN_MACHINE or not self.token:
                return name in OWN_MACHINE
            machine = socket.gethostname().lower()
            own_names = self.host.lower(), machine, f"{machine}.local"
            return name in own_names or bool(ipaddress.ip_address(name or ""))
        except ValueError:
            return False
