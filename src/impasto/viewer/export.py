"""Run a job while the page stays in use."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal
from urllib.parse import quote

from impasto.errors import Cancelled, ImpastoError, require
from impasto.viewer.job import Job


class Export:
    def __init__(self, number: int) -> None:
        self.state: Literal["running", "done", "cancelled", "failed"] = "running"
        self.file: Path | None = None
        """The finished result, if it is one file."""
        self._told: dict[str, Any] = {"number": number, "progress": 0}
        self._stop = threading.Event()

    def status(self) -> dict[str, Any]:
        state = "cancelling" if self.state == "running" and self._stop.is_set() else self.state
        return self._told | {"state": state}

    def cancel(self) -> None:
        self._stop.set()

    def _advance(self, done: float) -> None:
        if self._stop.is_set():
            raise Cancelled
        self._told["progress"] = done

    def run(self, job: Job, tidy: Callable[[str], str]) -> None:
        ending: Literal["done", "cancelled", "failed"] = "failed"
        self._told["fault"] = "the export failed; the terminal says why"
        try:
            self._advance(0)
            result = job.run(self._advance)
            unkept = []
            try:
                job.keep_inputs()
            except ImpastoError as error:
                unkept.append(f"the added files were not kept: {tidy(str(error))}")
            report = job.report(result)
            self._told["report"] = report | {"notices": report["notices"] + unkept}
            if job.is_site:
                self._told["page"] = quote(result.path.relative_to(job.path).as_posix())
            elif result.path.is_file() and result.path.suffix != ".dzi":
                self.file, self._told["hasFile"] = result.path, True
            ending = "done"
        except Cancelled:
            ending = "cancelled"
        except (ImpastoError, MemoryError) as error:
            self._told["fault"] = tidy(str(error)) or "out of memory; close other programs"
        finally:
            self.state = ending


class Exports:
    """One at a time."""

    def __init__(self, tidy: Callable[[str], str]) -> None:
        self.last: Export | None = None
        self.site: Path | None = None
        """The site's folder, once the viewer has begun to publish there."""
        self._tidy, self._count = tidy, 0
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None

    def start(self, make_job: Callable[[], Job]) -> None:
        """Whatever a dry run finds is raised here, and is then no export at all."""
        with self._lock:
            require(not self.last or self.last.state != "running", "an export is running; wait, or cancel it")
            self._count += 1
            self.last = export = Export(self._count)  # A page that is reloaded meanwhile can cancel it.
        try:
            job = make_job()
            job.run()
        except BaseException:
            self.last = None
            raise
        self.site = job.path if job.is_site else self.site
        self._thread = threading.Thread(target=export.run, args=(job, self._tidy))
        self._thread.start()

    def close(self) -> None:
        if self.last:
            self.last.cancel()
        if self._thread:
            self._thread.join()
