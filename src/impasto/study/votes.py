"""The file of votes: SQLite, in which each is committed before the voter sees the next pair."""

import random
import secrets
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, Self

from impasto.errors import InputError
from impasto.study.entries import Contest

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
    winner: str
    loser: str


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
    def start(cls, path: Path, hashes: Mapping[tuple[str, str], str]) -> Self:
        """Make the file, or go on with one whose votes were on the same results."""
        if not path.exists() or not path.stat().st_size:
            with cls(path)._transaction() as database:
                for statement in SCHEMA:
                    database.execute(statement)
        votes = cls.open(path)
        with votes._transaction() as database:
            for picture, method, sha256 in database.execute("SELECT * FROM results"):
                if hashes.get((picture, method), sha256) != sha256:
                    raise InputError(
                        f"{path}: its votes were on another {picture} by {method}; use a new --votes"
                    )
            rows = [(*entry, sha256) for entry, sha256 in hashes.items()]
            database.executemany("INSERT OR IGNORE INTO results VALUES (?, ?, ?)", rows)
        return votes

    def next_trial(self, voter: str, contests: Sequence[Contest]) -> tuple[Trial | None, int]:
        """The one that a voter has open, or else a new one at random, and how many they have decided."""
        with self._transaction() as database:
            rows = database.execute("SELECT choice, id, picture, a, b FROM trials WHERE voter = ?", [voter])
            seen = {Trial(*row).contest: (choice, Trial(*row)) for choice, *row in rows}
            left = [contest for contest in contests if contest not in seen or not seen[contest][0]]
            trial = next((seen[contest][1] for contest in left if contest in seen), None)
            if left and not trial:
                picture, *methods = random.choice(left)
                trial = Trial(secrets.token_hex(12), picture, *random.sample(methods, 2))
                database.execute(
                    "INSERT INTO trials (voter, id, picture, a, b) VALUES (?, ?, ?, ?, ?)", (voter, *trial)
                )
        return trial, len(contests) - len(left)

    def trial(self, id: str) -> Trial | None:
        with self._transaction(writes=False) as database:
            row = database.execute("SELECT id, picture, a, b FROM trials WHERE id = ?", [id]).fetchone()
        return row and Trial(*row)

    def vote(self, voter: str, trial: str, side: Side) -> None:
        """Only a voter's first answer to their own trial counts."""
        with self._transaction() as database:
            database.execute(
                "UPDATE trials SET choice = ?, voted = CURRENT_TIMESTAMP "
                "WHERE id = ? AND voter = ? AND choice IS NULL",
                (side, trial, voter),
            )

    def cast(self) -> list[Vote]:
        with self._transaction(writes=False) as database:
            rows = database.execute(
                "SELECT voter, choice, a, b FROM trials WHERE choice IS NOT NULL"
            ).fetchall()
        if not rows:
            raise InputError(f"{self.path}: it holds no votes yet")
        return [Vote(voter, a, b) if choice == "a" else Vote(voter, b, a) for voter, choice, a, b in rows]

    @contextmanager
    def _transaction(self, *, writes: bool = True) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, timeout=30, isolation_level=None)) as database, database:
                database.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
                yield database
        except sqlite3.Error as error:
            raise InputError(f"{self.path}: {error}; check the file of votes") from error
