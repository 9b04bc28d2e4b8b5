"""The study's addresses. None of them, and nothing that they answer, names a method or a file."""

import secrets
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Annotated, Any

from fastapi import Cookie, FastAPI, HTTPException, Response

from impasto.render.renderer import BLOCK
from impasto.study.entries import Entries
from impasto.study.result_file import ResultFile
from impasto.study.votes import Side, Trial, Votes
from impasto.web.server import page
from impasto.web.tiles import as_png, tile_region

COOKIE = "impasto-voter"
YEAR = 365 * 24 * 3600

Voter = Annotated[str, Cookie(alias=COOKIE, max_length=64)]


def study(entries: Entries, votes: Votes, tell: Callable[[str], None]) -> FastAPI:
    """A fault's cause would give a method away, so it goes to `tell` and not to the voter."""
    tell_once = cache(tell)

    def conceal(message: str) -> str:
        tell_once(message)
        return "One of the study's files has changed, or cannot be used. Please tell whoever runs the study."

    app = page(Path(__file__).parent / "static", tidy=conceal)

    def files_of(trial: Trial | None) -> dict[Side, ResultFile]:
        if not trial or any((trial.picture, method) not in entries.files for method in (trial.a, trial.b)):
            raise HTTPException(404, "That pair is not part of the study.")
        return {"a": entries.files[trial.picture, trial.a], "b": entries.files[trial.picture, trial.b]}

    @app.post("/trial")
    def next_trial(response: Response, voter: Voter = "") -> dict[str, Any]:
        voter = voter or secrets.token_hex(12)
        response.set_cookie(COOKIE, voter, YEAR, httponly=True)
        trial, done, last = votes.progress(voter, entries.contests)
        progress = {"done": done, "total": len(entries.contests), "last": last}
        if trial is None:
            return progress
        for file in files_of(trial).values():  # Now, or the side with the slower format would show later.
            file.decoded()
        return progress | {"id": trial.id, "size": entries.sizes[trial.picture]._asdict(), "tile": BLOCK}

    @app.get("/trials/{id}/{side}/{column}/{row}")
    def tile(id: str, side: Side, column: int, row: int) -> Response:
        scan = files_of(votes.trial(id))[side].decoded()
        return as_png(scan.part(tile_region(scan.size, column, row)))

    @app.post("/trials/{id}/{side}")
    def vote(id: str, side: Side, voter: Voter = "") -> None:
        for file in files_of(votes.trial(id)).values():
            file.check()
        if not voter:
            raise HTTPException(400, "The study needs a cookie to tell voters apart. Please allow it.")
        if not votes.vote(voter, id, side):
            raise HTTPException(409, "That pair was already decided, or was shown to another voter.")

    @app.delete("/trials/{id}/vote")
    def take_back(id: str, voter: Voter = "") -> None:
        if not votes.take_back(voter, id):
            raise HTTPException(409, "It was already taken back, or was another voter's.")

    @app.delete("/voter")
    def next_voter(response: Response) -> None:
        response.delete_cookie(COOKIE, httponly=True)

    return app
