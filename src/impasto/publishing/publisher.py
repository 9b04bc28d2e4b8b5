"""From pictures to a site."""

import hashlib
import os
import warnings
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Unpack

from impasto.errors import ImpastoError, InputError, OutputError, PassedOver, os_reason, printable, require
from impasto.files import formats, iiif
from impasto.files.scan import StrPath
from impasto.files.staging import draft_folder, real_path
from impasto.host import library_call
from impasto.jobs.batch import Outcome
from impasto.jobs.naming import assign
from impasto.options import FileOptions, ImageOptions, Progress, UpscalerCall, only, refuse_others, resolve
from impasto.publishing import evidence, layers, pages
from impasto.publishing.options import OWN, Captions, PublishCall
from impasto.publishing.site import Site
from impasto.publishing.work import ENLARGEMENT, LABELS, WORKS, Layer, Origin, Work, stated_captions
from impasto.upscaler import Input, References, Result, Upscaler


@contextmanager
def _held(folder: Path, *, dry_run: bool) -> Iterator[None]:
    """Keep other runs out of the site. A folder that was made for nothing is removed."""
    is_new = not os.path.lexists(folder)
    if not (is_new or folder.is_dir()):
        raise OutputError(f"{folder}: a site is a folder, and a file has that name; choose another")
    try:
        if dry_run:
            yield
        else:
            with draft_folder(folder / WORKS):
                yield
    except OSError as error:
        raise OutputError(f"{folder}: {os_reason(error)}; choose another folder") from error
    finally:
        if is_new:
            with suppress(OSError):
                folder.rmdir()


class Publisher:
    """One run. `given` holds any of the options of `publishing.options.SECTIONS`."""

    def __init__(self, folder: Path, given: Mapping[str, Any]) -> None:
        self._folder = folder
        self._own = {name: option.checked(given.get(name)) for name, option in OWN.items()}
        self._given = {name: value for name, value in given.items() if name not in OWN}
        self._options = resolve(self._given)
        self._upscaler = Upscaler(self._options["references"], **only(self._given, UpscalerCall))
        self._slugs: set[str] = set()  # Those that this run has given out.

    def publish_each(self, inputs: Iterable[Path]) -> Generator[tuple[Path, Outcome], None, None]:
        """Each input with its outcome. The site is whole and up to date after each."""
        paths, own, options = list(inputs), self._own, self._options
        unread: dict[Path, InputError] = {}
        with library_call():
            sources = [
                each.source for each in assign(paths, f"{self._folder}{os.sep}", options, unread.__setitem__)
            ]
            yield from unread.items()
            if not sources:
                raise InputError(f"{', '.join(map(str, paths))}: no images there to publish")
            require(
                len(sources) == 1 or own["title"] is None, "--title belongs to one picture; name only one"
            )
            with _held(self._folder, dry_run=options["dry_run"]):
                site = Site(self._folder, own["site_title"], own["base_url"], overwrite=options["overwrite"])
                for number, source in enumerate(sources):
                    try:
                        yield (
                            source,
                            self._publish(source, site, partial(self._advance, number, len(sources))),
                        )
                    except ImpastoError as error:
                        yield source, error.with_traceback(None)

    def _advance(self, finished: int, count: int, fraction: float) -> None:
        self._options["progress"]((finished + fraction) / count)

    def _publish(self, source: Path, site: Site, progress: Progress) -> Result:
        options, opened = self._options, Input(source)
        plan = self._upscaler.preview(opened, **only(self._given, ImageOptions)).plan
        origin = Origin(*opened.scan.identity, hashlib.sha256(os.fsencode(real_path(source))).hexdigest())
        slug = site.slug_for(origin, self._slugs)
        self._slugs.add(slug)
        folder = site.folder / WORKS / slug
        site.check_room_for(slug)
        layers.check_companions(folder, source)

        call = only(self._given, FileOptions) | {
            "format": "iiif",
            "base_url": layers.PREVIEW_ADDRESS,
            "progress": progress,
        }
        enlarge = partial(self._upscaler.upscale_file, source, folder / ENLARGEMENT, **call)
        result = replace(layers.updating(enlarge, overwrite=options["overwrite"]), path=folder / pages.INDEX)
        if options["dry_run"]:
            return result
        layers.write_companions(
            folder,
            source,
            plan,
            quality=options["quality"],
            metadata=options["metadata"],
            overwrite=options["overwrite"],
        )

        credits = plan.picture.metadata.for_output(options["metadata"], formats.IIIF, {})
        stated, covered = stated_captions(credits.packet.properties), evidence.shares(plan)
        stated["title"] = stated["title"] or printable(source.stem)
        typed = {name: text for name, text in only(self._own, Captions).items() if text is not None}
        earlier = site.works.get(slug)
        work = Work(
            slug,
            origin,
            stated,
            (earlier.typed if earlier else {}) | typed,
            evidence.disclosure(plan, covered),
            list(covered),
            {name: Layer.of(iiif.read_info(folder / name)) for name in LABELS},
        )
        site.add(work)
        return replace(result, skipped=result.skipped and work == earlier)


def publish(
    inputs: StrPath | Iterable[StrPath],
    site: StrPath,
    scale: float | None = None,
    references: References = None,
    **options: Unpack[PublishCall],
) -> dict[Path, Outcome]:
    """Add files, and the images in folders, to a static site. Works that are there already are updated.

    Each input maps to its result, whose `path` is its page, or to the error that stopped it and no other.
    """
    refuse_others(options, PublishCall)
    paths = [Path(inputs)] if isinstance(inputs, str | os.PathLike) else [*map(Path, inputs)]
    publisher = Publisher(Path(site), {**options, "scale": scale, "references": references})
    results = {}
    with closing(publisher.publish_each(paths)) as outcomes:
        for path, outcome in outcomes:
            if isinstance(outcome, PassedOver):
                warnings.warn(str(outcome), stacklevel=2)
            else:
                results[path] = outcome
    return results
