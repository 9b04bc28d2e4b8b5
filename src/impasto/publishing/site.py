"""A site's folder, and its ledger: the works in it, and a hash of each page that Impasto wrote.

The hashes tell Impasto's files from the user's, and from those that the user has edited.
"""

import hashlib
import json
import os
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict
from itertools import chain, count
from pathlib import Path

from impasto.errors import OutputError, os_reason
from impasto.files import iiif
from impasto.files.staging import write_whole
from impasto.publishing import manifests, pages
from impasto.publishing.layers import PREVIEW_ADDRESS
from impasto.publishing.work import ENLARGEMENT, WORKS, Origin, Work

FORMAT = 1
LEDGER = "impasto-site.json"
MAX_SLUG = 60


def _digest(content: bytes) -> str:
    """Git may change the line endings of a site that it keeps."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()


def _slug(name: str) -> str:
    """In ASCII, which every host serves alike, and never a name that Windows keeps for a device."""
    bare = "".join(each for each in unicodedata.normalize("NFKD", name) if not unicodedata.combining(each))
    slug = "-".join(re.findall(r"[a-z0-9]+", bare.casefold()))[:MAX_SLUG].rstrip("-") or "work"
    return f"{slug}-work" if re.fullmatch(r"con|prn|aux|nul|(com|lpt)\d", slug) else slug


class Site:
    def __init__(self, folder: Path, title: str | None, base_url: str | None, *, overwrite: bool) -> None:
        """A title or an address that is not given stays as it was."""
        self.folder, self._overwrite = folder, overwrite
        self.title, self.base_url = "Collection", ""
        self.works: dict[str, Work] = {}
        self._hashes: dict[str, list[str]] = {}
        with suppress(FileNotFoundError):
            self._read_ledger()
        self.title = title or self.title
        self.base_url = base_url or self.base_url
        self._unwritten = list(self.works.values())  # Their pages may be from other settings or releases.
        self._check(self._shared_files() | self._files_of(self._unwritten))

    def _read_ledger(self) -> None:
        path = self.folder / LEDGER
        try:
            ledger = json.loads(path.read_bytes())
            if ledger["format"] > FORMAT:
                raise OutputError(f"{path}: a newer Impasto wrote this site; upgrade to add to it")
            self.title, self.base_url, self._hashes = (
                ledger["title"],
                ledger["base_url"],
                dict(ledger["files"]),
            )
            works = [*map(Work.from_json, ledger["works"])]
        except (ValueError, LookupError, TypeError) as error:
            raise OutputError(f"{path}: it is damaged; restore it, or publish to a new folder") from error
        # Deleting a work's folder withdraws it.
        self.works = {work.slug: work for work in works if (self.folder / work.folder / ENLARGEMENT).is_dir()}

    def slug_for(self, origin: Origin, reserved: Iterable[str]) -> str:
        """Its own if the work is here already. Another picture of the same name never takes its place."""
        taken = set(reserved)
        for slug, work in self.works.items():
            if slug not in taken and work.origin.is_same_work(origin):
                return slug
        plain = _slug(Path(origin.name).stem)
        slugs = chain([plain], (f"{plain}-{number}" for number in count(2)))
        return next(slug for slug in slugs if slug not in taken and slug not in self.works)

    def check_room_for(self, slug: str) -> None:
        names = (pages.INDEX, manifests.MANIFEST) if self.base_url else (pages.INDEX,)
        self._check(f"{WORKS}/{slug}/{name}" for name in names)

    def add(self, work: Work) -> None:
        """Bring the site up to date with a work whose tiles are written."""
        self.works[work.slug] = work
        due = [*(each for each in self._unwritten if each.slug != work.slug), work]
        for each in due:
            for name in each.layers:
                with suppress(FileNotFoundError):  # It comes back when that work is published again.
                    address = f"{self.base_url or PREVIEW_ADDRESS}/{each.link}/{name}"
                    iiif.set_address(self.folder / each.folder / name, address)
        self._write(self._files_of(due) | self._shared_files())
        self._unwritten = []

    def _shared_files(self) -> dict[str, str]:
        works = sorted(self.works.values(), key=lambda work: (work.title.casefold(), work.slug))
        files = pages.assets() | {
            pages.INDEX: pages.index(self.title, works, has_manifests=bool(self.base_url))
        }
        if self.base_url:
            files[manifests.COLLECTION] = manifests.collection(self.title, works, self.base_url)
        return files

    def _files_of(self, works: Iterable[Work]) -> dict[str, str]:
        files = {}
        for work in works:
            page = pages.work_page(work, self.title, has_manifests=bool(self.base_url))
            files[f"{work.folder}/{pages.INDEX}"] = page
            if self.base_url:
                files[f"{work.folder}/{manifests.MANIFEST}"] = manifests.manifest(work, self.base_url)
        return files

    def _present(self, name: str) -> str | None:
        """The hash of the file that has this name now."""
        path = self.folder / name
        try:
            return _digest(path.read_bytes()) if os.path.lexists(path) else None
        except OSError as error:
            raise OutputError(f"{path}: {os_reason(error)}; move it, or choose another folder") from error

    def _check(self, names: Iterable[str]) -> None:
        for name in names:
            if self._present(name) in (None, *self._hashes.get(name, ())):
                continue
            path = self.folder / name
            if name not in self._hashes:
                raise OutputError(f"{path}: Impasto did not write it; move it, or choose another folder")
            if not self._overwrite:
                raise OutputError(
                    f"{path}: it has been edited; move it, or pass --overwrite to lose the edits"
                )

    def _write(self, files: dict[str, str]) -> None:
        self._check(files)
        contents = {name: text.encode(errors="replace") for name, text in files.items()}
        wanted = {name: _digest(content) for name, content in contents.items()}
        changed = [name for name in files if self._present(name) != wanted[name]]
        # The ledger first allows both the old and the new, so that a run may stop at any point.
        for name in changed:
            self._hashes.setdefault(name, []).append(wanted[name])
        self._write_ledger()
        for name in changed:
            write_whole(self.folder / name, contents[name])
        self._hashes |= {name: [digest] for name, digest in wanted.items()}
        self._write_ledger()

    def _write_ledger(self) -> None:
        ledger = {
            "format": FORMAT,
            "title": self.title,
            "base_url": self.base_url,
            "works": [*map(asdict, self.works.values())],
            "files": self._hashes,
        }
        write_whole(self.folder / LEDGER, json.dumps(ledger, indent=1).encode())
