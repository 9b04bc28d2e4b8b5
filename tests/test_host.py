"""A call leaves the program that made it as it was."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import pyvips
from helpers import small
from threadpoolctl import threadpool_info, threadpool_limits

import impasto


def shared_settings():
    blas = {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}
    return blas, pyvips.cache_get_max()


def run_program(script):
    command = [sys.executable, "-c", script]
    return subprocess.run(command, check=True, capture_output=True, text=True, timeout=120).stdout


@pytest.fixture
def three_blas_threads():
    """Set from a thread that then ends, since threadpoolctl lets no other change a live thread's limit."""
    with ThreadPoolExecutor(1) as thread:
        limit = thread.submit(threadpool_limits, 3, "blas").result()
    yield
    with ThreadPoolExecutor(1) as thread:
        thread.submit(limit.restore_original_limits).result()


def test_overlapping_calls_put_the_settings_back(three_blas_threads):
    """The first to start is the first to end, which is the order that nested limits get wrong."""
    first_runs, second_runs, first_ended = (threading.Event() for _ in range(3))
    during = []

    def enlarge(name, reached, awaited):
        def progress(_done):
            reached.set()
            assert awaited.wait(60)
            during.append(shared_settings())

        impasto.upscale_file(small(), name, 2, method="bicubic", progress=progress)

    with ThreadPoolExecutor(2) as threads:
        before = shared_settings()
        first = threads.submit(enlarge, "a.png", first_runs, second_runs)
        assert first_runs.wait(60)
        second = threads.submit(enlarge, "b.png", second_runs, first_ended)
        first.result()
        first_ended.set()
        second.result()
        assert during == [({1}, 0)] * 4
        assert shared_settings() == before != during[0]


def test_a_call_tunes_neither_the_allocator_nor_a_log():
    script = """
import logging, os, socket, sys
import distributed, numpy, pyvips
def state():
    environment = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    return logging.getLogger("distributed").level, pyvips.cache_get_max(), environment
symbols, before = [], state()
sys.addaudithook(lambda event, arguments: event == "ctypes.dlsym" and symbols.append(arguments[1]))
import impasto
from impasto.render import cluster
impasto.upscale(numpy.ones((9, 9)), 2, texture=0)
cluster.CONNECT_SECONDS = 0.1
with socket.socket() as silent:  # Our own port, where nothing listens.
    silent.bind(("127.0.0.1", 0))
    try:
        impasto.upscale(numpy.ones((9, 9)), 2, method="bicubic", cluster=f"tcp://127.0.0.1:{silent.getsockname()[1]}")
    except impasto.RenderError:
        print(state() == before, "mallopt" in symbols)
"""
    assert run_program(script).split() == ["True", "False"]


@pytest.mark.linux
def test_a_forked_pool_works_or_names_spawn():
    script = """
import multiprocessing, numpy, impasto
def enlarge(name):
    try:
        return impasto.upscale_file(numpy.ones((9, 9)), name, 2, method="bicubic").size
    except impasto.ImpastoError as error:
        return error
def in_a_fork(name):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        return pool.apply(enlarge, [name])
print(in_a_fork("a.png"), enlarge("b.png"), in_a_fork("c.png"), sep="\\n")
"""
    before, parent, after = run_program(script).splitlines()
    assert before == parent == "18×18"
    assert "spawn" in after
