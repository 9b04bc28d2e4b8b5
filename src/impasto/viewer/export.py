"""Write the whole enlargement while the page stays in use."""

import threading
from pathlib import Path
from typing import Literal

from impasto.errors import Cancelled, ImpastoError
from impasto.upscaler import upscale_file
from impasto.viewer.files import Files
from impasto.viewer.settings import Settings


class Export:
    def __init__(self, settings: Settings, files: Files, path: Path) -> None:
        self.path = path
        self.state: Literal["running", "done", "cancelled", "failed"] = "running"
        self.progress, self.fault = 0.0, ""
        self._source, self._references = files[settings.input].path, settings.reference_paths(files)
        self._options = settings.options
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
            upscale_file(
                self._source, self.path, references=self._references, progress=self._advance, **self._options
            )
            self.state = "done"
        except Cancelled:
            self.state = "cancelled"
        except (ImpastoError, MemoryError) as error:
            self.fault, self.state = str(error) or "out of memory; close other programs", "failed"
