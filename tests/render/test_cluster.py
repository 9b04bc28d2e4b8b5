"""A real scheduler and two workers, on loopback, each in a folder of its own."""

import json
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import pytest
from distributed import Client
from helpers import files_in, largest_gap, load, run_measured, save, small

import impasto
from impasto.render import cluster as cluster_module

pytestmark = pytest.mark.slow

DASK = [sys.executable, "-m", "dask"]
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@contextmanager
def running(command, folder):
    with subprocess.Popen(
        command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def dask_cluster(folders, workers):
    with ExitStack() as stack:
        note = folders.mktemp("scheduler") / "scheduler.json"
        scheduler = stack.enter_context(
            running([*DASK, "scheduler", *LOOPBACK, "--port=0", f"--scheduler-file={note}"], note.parent)
        )
        while not (note.exists() and note.read_text().endswith("}")):
            assert scheduler.poll() is None
            time.sleep(0.05)
        address = json.loads(note.read_text())["address"]
        command = [*DASK, "worker", address, *LOOPBACK, "--no-nanny", "--nthreads=1"]
        processes = [stack.enter_context(running(command, folders.mktemp("worker"))) for _ in range(workers)]
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(workers, timeout=60)
            yield SimpleNamespace(address=address, scheduler=scheduler, workers=processes, client=client)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with dask_cluster(tmp_path_factory, workers=2) as started:
        yield started


def test_a_batch_matches_a_local_run_and_uses_both_workers(cli, here, cluster, reference_file):
    for number in range(4):
        save(here / f"scans/{number}.png", small(100 + number, 120))
    (here / "detail.png").write_bytes(reference_file.read_bytes())
    job = "upscale", "scans", "--ref", "detail.png"
    cli(*job, "-o", "local")
    cli(*job, "-o", "spread", "--cluster", cluster.address)
    for name in files_in(here / "local"):
        assert largest_gap(load(here / "spread" / name), load(here / "local" / name)) <= 1
    assert min(cluster.client.run(lambda dask_worker: dask_worker.state.executed_count).values()) > 1


@pytest.mark.linux
def test_the_clients_memory_stays_bounded(here, cluster):
    peaks = []
    for height in (375, 1500):
        job = [
            "upscale",
            save(here / "in.png", small(225, height)),
            "-o",
            "out.jpg",
            "--scale=16",
            "--method=bicubic",
        ]
        done, megabytes = run_measured([*job, "--overwrite", "--cluster", cluster.address])
        assert (done.returncode, done.stderr) == (0, "")
        peaks.append(megabytes)
    assert peaks[1] < peaks[0] + 80  # The larger output alone is 260 MB.


def test_killing_a_worker_loses_nothing_and_losing_all_is_an_error(
    tmp_path_factory, here, reference_file, monkeypatch
):
    source = save(here / "in.png", small(30, 380))
    with dask_cluster(tmp_path_factory, workers=2) as cluster:
        upscaler = impasto.Upscaler([reference_file], scale=24, cluster=cluster.address)
        upscaler.upscale_file(source, "out.tif", progress=lambda _: cluster.workers[0].kill())
        assert largest_gap(load(here / "out.tif"), impasto.upscale(source, 24, [reference_file])) <= 1

        monkeypatch.setattr(cluster_module, "WORKER_SECONDS", 2)
        with pytest.raises(impasto.RenderError, match="no workers"):
            upscaler.upscale_file(source, "lost.tif", progress=lambda _: cluster.workers[1].kill())
    assert files_in(here) == ["in.png", "out.tif"]


def test_losing_the_scheduler_is_an_error(tmp_path_factory, here):
    source = save(here / "in.png", small(30, 700))
    with dask_cluster(tmp_path_factory, workers=1) as cluster:
        cluster.client.close()
        with pytest.raises(impasto.RenderError):
            impasto.upscale_file(
                source, "out.tif", 24, cluster=cluster.address, progress=lambda _: cluster.scheduler.kill()
            )
    assert files_in(here) == ["in.png"]


def test_an_unreachable_scheduler(cli, here, source):
    with socket.socket() as silent:  # Our own port, where nothing listens.
        silent.bind(("127.0.0.1", 0))
        assert "no Dask scheduler" in cli.refuses(
            "upscale", source, "--cluster", f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        )
    assert files_in(here) == ["in.png"]
