"""The study's addresses. None of them, and nothing that they answer, names a method or a file."""

import secrets
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any

from fastapi import Cookie, FastAPI, HTTPException, Response

from impasto.files.scan import Scan, open_scan
from impasto.jobs.plan import BLOCK
from impasto.raster.region import Region
from impasto.study.entries import Entries
from impasto.study.votes import Side, Votes
from impasto.web.server import page
from impasto.web.tiles import as_png, tile_region

OPEN_RESULTS = 16
YEAR = 365 * 24 * 3600

Voter = Annotated[str, Cookie(alias="impasto-voter", max_length=64)]


def _decoded(path: Path) -> Scan:
    scan = open_scan(path)
    scan.pixels(scan.part(Region(0, 0, 1, 1)))
    return scan


def study(entries: Entries, votes: Votes) -> FastAPI:
    app = page(
        Path(__file__).parent / "static", tidy=lambda _message: "the study's files cannot be read or written"
    )
    opened = lru_cache(OPEN_RESULTS)(_decoded)

    @app.post("/trial")
    def next_trial(response: Response, voter: Voter = "") -> dict[str, Any]:
        voter = voter or secrets.token_hex(12)
        response.set_cookie("impasto-voter", voter, YEAR, httponly=True)
        trial, done = votes.next_trial(voter, entries.contests)
        progress = {"done": done, "total": len(entries.contests)}
        if trial is None:
            return progress
        for method in (trial.a, trial.b):  # Now, or the side with the slower format would show later.
            opened(entries.paths[trial.picture, method])
        return progress | {"id": trial.id, "size": entries.sizes[trial.picture]._asdict(), "tile": BLOCK}

    @app.get("/trials/{id}/{side}/{column}/{row}")
    def tile(id: str, side: Side, column: int, row: int) -> Response:
        trial = votes.trial(id)
        if not trial or not (path := entries.paths.get((trial.picture, getattr(trial, side)))):
            raise HTTPException(404, "there is no such pair")
        scan = opened(path)
        return as_png(scan.part(tile_region(scan.size, column, row)))

    @app.post("/trials/{id}/{side}")
    def vote(id: str, side: Side, voter: Voter) -> None:
        votes.vote(voter, id, side)

    return app
