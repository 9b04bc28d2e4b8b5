"""Start a study, or go on with one where it stopped."""

import socket
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from impasto.errors import InputError, OptionError, os_reason
from impasto.study.app import study
from impasto.study.continuing import continue_with
from impasto.study.entries import Entries
from impasto.study.link import Link
from impasto.study.votes import Votes
from impasto.web.server import listen, new_token, serve_on

Tell = Callable[[str], None]


@contextmanager
def _alone(votes: Path) -> Iterator[None]:
    """Two studies that shared a file, as two started in one folder would, could mix their votes."""
    lock = FileLock(votes.resolve().with_name(f".{votes.resolve().name}.lock"), timeout=0)
    try:
        lock.acquire()
    except Timeout as error:
        raise InputError(
            f"{votes}: a running study uses it; stop that one, or give a new --votes FILE"
        ) from error
    except OSError as error:
        raise InputError(f"{votes}: {os_reason(error)}; keep the votes in another folder") from error
    try:
        yield
    finally:
        lock.release()


def _listen_again(host: str, earlier_port: int) -> socket.socket:
    try:
        return listen(host, earlier_port)
    except OptionError:
        return listen(host, 0)


def host_study(
    folders: Sequence[str], path: Path, host: str, port: int, *, browser: bool, tell: Tell
) -> None:
    """Serve until Ctrl-C. With a port of 0, the link is the one that the study had before, if it can be."""
    entries, votes = Entries(folders), Votes.open_or_create(path)
    link_file = path.with_name(f"{path.name}.link")
    with _alone(path):
        is_new = not votes.hashes()  # Then a link that lies there was another study's, with other voters.
        earlier = Link.read(link_file) if link_file.exists() and not is_new else None
        with _listen_again(host, earlier.port) if earlier and not port else listen(host, port) as listener:
            notices = [*entries.notices, *continue_with(votes, entries.hashes)]
            link = Link(listener.getsockname()[1], earlier.token if earlier else new_token())
            link.write(link_file)
            if earlier and link.port not in (port, earlier.port):
                notices.append(
                    f"port {earlier.port} is taken, so the link has changed; send voters the new one"
                )
            for notice in notices:
                tell(notice)
            serve_on(listener, study(entries, votes, tell), host, link.token, browser=browser)
