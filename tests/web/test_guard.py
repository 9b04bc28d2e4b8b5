"""What both servers turn away."""

import socket

import pytest
from helpers import save

UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec_WebSocket_Version": "13",
    "Sec_WebSocket_Key": "A" * 22 + "==",
}


@pytest.fixture(params=[["view"], ["study", "one", "two"]], ids=lambda words: words[0])
def command(request, here):
    for folder in ("one", "two"):
        save(here / folder / "a.png")
    return request.param


def test_on_this_machine(start, command):
    server = start(*command)
    assert (server.address.hostname, server.address.query) == ("127.0.0.1", "")
    assert server.ask("/", Host=f"localhost:{server.address.port}").status == 200
    assert server.ask("/", Origin=server.link.rstrip("/")).status == 200
    for foreign in (
        {"Host": "example.org"},
        {"Host": "["},
        {"Origin": "http://example.org"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
    ):
        assert server.ask("/", **foreign).status == 403
        assert server.ask("/", **foreign, **UPGRADE).status == 403
    for path in (
        "/one/a.png",
        "/static/../app.py",
        "/static/%2e%2e/app.py",
        "/files/1/thumbnail",
        "/docs",
        "/export/file",
        "/site/index.html",
    ):
        assert server.ask(path).status in (400, 404)
    assert server.ask("/files?name=a.png", "PUT", Content_Length=str(10**9 + 1)).status == 413
    assert server.ask("/trial", "POST", Content_Length="99999").status == 413
    assert server.ask("/files?name=a.png", "PUT", iter([b"x"])).status == 411


@pytest.mark.linux
def test_any_other_address_needs_the_token(start, command, visit):
    server = start(*command, "--host=127.0.0.2")
    for path in ("/", "/shared/stage.js", "/given", "/?token=guess", "/?token=%C3%A9"):
        answer = server.ask(path)
        assert (answer.status, "set-cookie" in answer.headers) == (403, False)
    assert server.ask(f"/?{server.address.query}", Host="example.org").status == 403
    page = visit(server.link)
    page.wait_for_url(server.link.partition("?")[0])
    assert page.reload().status == 200


def test_a_port_in_use_gets_one_line(cli, command):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "already in use" in cli.refuses(*command, "--no-browser", "--port", taken.getsockname()[1])
