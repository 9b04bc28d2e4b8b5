"""The file of votes: SQLite, in which each is committed before the voter sees the next pair."""

import random
import secrets
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, Self

from impasto.errors import InputError
from impasto.study.entries import Contest, Hashes, Result

APPLICATION = int.from_bytes(b"Impa")
FORMAT = 1
SCHEMA = (
    "CREATE TABLE results (picture TEXT, method TEXT, sha256 TEXT, PRIMARY KEY (picture, method))",
    """CREATE TABLE trials (
        id TEXT PRIMARY KEY, voter TEXT NOT NULL, picture TEXT NOT NULL, a TEXT NOT NULL, b TEXT NOT NULL,
        shown TEXT DEFAULT CURRENT_TIMESTAMP, choice TEXT CHECK (choice IN ('a', 'b')), voted TEXT
    )""",
    "CREATE INDEX trials_by_voter ON trials (voter)",
    f"PRAGMA application_id = {APPLICATION}",
    f"PRAGMA user_version = {FORMAT}",
)

Side = Literal["a", "b"]


class Trial(NamedTuple):
    """A contest as one voter is shown it. Its id is random, and so tells nothing."""

    id: str
    picture: str
    a: str
    b: str

    @property
    def contest(self) -> Contest:
        return self.picture, min(self.a, self.b), max(self.a, self.b)


class Vote(NamedTuple):
    voter: str
    picture: str
    winner: str
    loser: str

    @property
    def results(self) -> set[Result]:
        return {(self.picture, self.winner), (self.picture, self.loser)}


class Progress(NamedTuple):
    trial: Trial | None
    """The one to decide now, unless the voter has finished."""
    done: int
    last: str | None
    """The id of the one that was decided last."""


def turnout(votes: Sequence[Vote]) -> str:
    voters = len({vote.voter for vote in votes})
    return f"{len(votes):,} vote{'s' * (len(votes) != 1)} from {voters:,} voter{'s' * (voters != 1)}"


@dataclass(frozen=True)
class Votes:
    path: Path

    @classmethod
    def open(cls, path: Path) -> Self:
        if not path.is_file():
            raise InputError(f"{path}: no such file; name the one that `impasto study` wrote")
        votes = cls(path)
        with votes._transaction(writes=False) as database:
            (application,), (format,) = (
                database.execute(f"PRAGMA {name}").fetchone() for name in ("application_id", "user_version")
            )
        if application != APPLICATION:
            raise InputError(f"{path}: not a file of votes; name another")
        if format > FORMAT:
            raise InputError(f"{path}: made by a newer Impasto; upgrade to use it")
        return votes

    @classmethod
    def open_or_create(cls, path: Path) -> Self:
        if not path.exists() or not path.stat().st_size:
            with cls(path)._transaction() as database:
                for statement in SCHEMA:
                    database.execute(statement)
        return cls.open(path)

    def hashes(self) -> Hashes:
        with self._transaction(writes=False) as database:
            rows = database.execute("SELECT picture, method, sha256 FROM results")
            return {(picture, method): sha256 for picture, method, sha256 in rows}

    def register(self, hashes: Hashes) -> None:
        """An open trial of a replaced result is withdrawn, since a page may still be showing the old one."""
        replaced = [result for result, sha256 in self.hashes().items() if hashes.get(result) != sha256]
        with self._transaction() as database:
            database.executemany(
                "DELETE FROM trials WHERE choice IS NULL AND picture = ? AND ? IN (a, b)", replaced
            )
            rows = [(*result, sha256) for result, sha256 in hashes.items()]
            database.executemany("INSERT OR REPLACE INTO results VALUES (?, ?, ?)", rows)

    def progress(self, voter: str, contests: Sequence[Contest]) -> Progress:
        """The voter's oldest open trial comes next, or else a new one at random."""
        with self._transaction() as database:
            rows = database.execute(
                "SELECT choice, id, picture, a, b FROM trials WHERE voter = ? ORDER BY rowid", [voter]
            )
            left, undecided, last = set(contests), [], None
            for choice, *row in rows:
                if (seen := Trial(*row)).contest not in left:
                    continue
                if choice:
                    left.remove(seen.contest)
                    last = seen.id
                else:
                    undecided.append(seen)
            trial = undecided[0] if undecided else None
            if left and not trial:
                picture, *methods = random.choice(list(left))
                trial = Trial(secrets.token_hex(12), picture, *random.sample(methods, 2))
                database.execute(
                    "INSERT INTO trials (voter, id, picture, a, b) VALUES (?, ?, ?, ?, ?)", (voter, *trial)
                )
        return Progress(trial, len(contests) - len(left), last)

    def trial(self, id: str) -> Trial | None:
        with self._transaction(writes=False) as database:
            row = database.execute("SELECT id, picture, a, b FROM trials WHERE id = ?", [id]).fetchone()
        return row and Trial(*row)

    def vote(self, voter: str, trial: str, side: Side) -> bool:
        """Whether it was stored. Only a voter's first answer to their own trial is."""
        with self._transaction() as database:
            stored = database.execute(
                "UPDATE trials SET choice = ?, voted = CURRENT_TIMESTAMP "
                "WHERE id = ? AND voter = ? AND choice IS NULL",
                (side, trial, voter),
            )
            return bool(stored.rowcount)

    def take_back(self, voter: str, trial: str) -> bool:
        """Open a voter's own trial again, and say whether there was a vote to remove."""
        with self._transaction() as database:
            removed = database.execute(
                "UPDATE trials SET choice = NULL, voted = NULL "
                "WHERE id = ? AND voter = ? AND choice IS NOT NULL",
                (trial, voter),
            )
            return bool(removed.rowcount)

    def cast(self) -> list[Vote]:
        with self._transaction(writes=False) as database:
            rows = database.execute(
                "SELECT choice, voter, picture, a, b FROM trials WHERE choice IS NOT NULL"
            )
            return [
                Vote(voter, picture, *((a, b) if choice == "a" else (b, a)))
                for choice, voter, picture, a, b in rows
            ]

    def identity(self) -> str:
        """What tells this study from any other, wherever its file is moved: the id of its first trial."""
        with self._transaction(writes=False) as database:
            return database.execute("SELECT id FROM trials ORDER BY rowid LIMIT 1").fetchone()[0]

    @contextmanager
    def _transaction(self, *, writes: bool = True) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, timeout=30, isolation_level=None)) as database, database:
                database.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
                yield database
        except sqlite3.Error as error:
            raise InputError(f"{self.path}: {error}; check the file of votes") from error
