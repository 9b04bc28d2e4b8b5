"""Write the whole enlargement while the page stays in use."""

import threading
from pathlib import Path
from typing import Literal

from impasto.errors import Cancelled, ImpastoError
from impasto.files.tilesets import tiles_of
from impasto.jobs.crew import local_crew
from impasto.jobs.destination import Originals
from impasto.jobs.naming import beside, numbered
from impasto.jobs.output import Output
from impasto.viewer.files import Files
from impasto.viewer.settings import Settings


def destination(settings: Settings, format: str, files: Files, folder: Path) -> Path:
    """The name that the command would give, with a number if that is taken."""
    usual = folder / beside(files[settings.input].path, settings.request(format)).name
    names = map(usual.with_stem, numbered(usual.stem))
    return next(name for name in names if not (name.exists() or tiles_of(name).exists()))


class Export:
    def __init__(self, settings: Settings, format: str, files: Files, folder: Path) -> None:
        self.path = destination(settings, format, files, folder)
        self.state: Literal["running", "done", "cancelled", "failed"] = "running"
        self.progress, self.fault = 0.0, ""
        source, self._studio = files[settings.input].path, settings.studio(files)
        originals = Originals([source, *self._studio.originals])
        self._output = Output(source, self.path, settings.request(format), self._studio, originals)
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run)
        self._thread.start()

    def cancel(self) -> None:
        self._stop.set()
        self._thread.join()

    def _advance(self, done: float) -> None:
        if self._stop.is_set():
            raise Cancelled
        self.progress = done

    def _run(self) -> None:
        try:
            with local_crew(self._studio.planner) as crew:
                self._output.make(crew, self._advance)
            self.state = "done"
        except Cancelled:
            self.state = "cancelled"
        except (ImpastoError, MemoryError) as error:
            self.fault, self.state = str(error) or "out of memory; close other programs", "failed"
