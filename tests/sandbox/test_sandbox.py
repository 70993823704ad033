import importlib
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil
import pytest

from outcrop.errors import Cause, FailedPrecondition, NotFound, Unavailable, UnreadableFile
from outcrop.sandbox import Sandbox, heartbeat
from tests.sandbox import jobs


@pytest.fixture
def sandbox():
    with Sandbox(1) as sandbox:
        yield sandbox


@pytest.fixture
def strict():
    with Sandbox(1, memory_bytes=100 << 20, step_seconds=0.3) as sandbox:
        yield sandbox


def wait_until(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("it never happened")


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_worker_is_another_process_and_is_reused(sandbox):
    assert sandbox.run(os.getpid) == sandbox.run(os.getpid) != os.getpid()
    assert sandbox.run(os.getenv, "OMP_NUM_THREADS") == "1"
    assert sandbox.run(int, "11", base=2) == 3


def test_a_worker_can_be_niced():
    with Sandbox(1, nice=3) as sandbox:
        assert sandbox.run(os.nice, 0) == min(19, os.nice(0) + 3)


def test_arrays_cross_both_ways(sandbox):
    array = np.random.default_rng(0).integers(0, 255, (2000, 2000, 3), np.uint8)
    for sent in (array, array[::2, ::-1], array[:0]):
        result = sandbox.run(np.invert, sent)
        assert np.array_equal(result, ~sent) and result.flags.writeable


def test_explained_errors_cross_unchanged_and_keep_the_worker(sandbox):
    pid = sandbox.run(os.getpid)
    with pytest.raises(UnreadableFile, match="locked") as caught:
        sandbox.run(jobs.fail, UnreadableFile(Cause.ENCRYPTED, "locked"))
    assert caught.value.cause == Cause.ENCRYPTED
    with pytest.raises(NotFound):
        sandbox.run(jobs.fail, NotFound("gone"))
    with pytest.raises(FileNotFoundError):
        sandbox.run(open, "/no/such/file")
    with pytest.raises(FailedPrecondition, match="no_such_library"):
        sandbox.run(importlib.import_module, "no_such_library")
    with pytest.raises(UnreadableFile, match="ZeroDivisionError"):
        sandbox.run(divmod, 1, 0)
    assert sandbox.run(os.getpid) == pid


@pytest.mark.parametrize(
    ("job", "cause", "words"),
    [
        ((jobs.spin_in_native_code,), Cause.OVER_LIMIT, "takes too long"),
        ((jobs.work_in_steps, 1000, 0.09), Cause.OVER_LIMIT, "takes too long"),
        ((time.sleep, 1000), Cause.OVER_LIMIT, "stalled"),
        ((jobs.hoard, 130), Cause.OVER_LIMIT, "100 MB of memory"),
        ((bytes, 1 << 50), Cause.OVER_LIMIT, "100 MB of memory"),
        ((jobs.crash,), Cause.DAMAGED, "crashed"),
        ((os._exit, 3), Cause.DAMAGED, "exit status 3"),
        ((jobs.die,), Cause.OVER_LIMIT, "killed"),
    ],
    ids=["busy", "endless steps", "stalled", "hoarding", "absurd", "crash", "exit", "killed"],
)
def test_a_bad_job_fails_with_its_cause_and_the_next_one_runs(job, cause, words):
    seconds = 0.1 if words in ("takes too long", "stalled") else 30
    with Sandbox(1, memory_bytes=100 << 20, step_seconds=seconds) as sandbox:
        with pytest.raises(UnreadableFile, match=words) as caught:
            sandbox.run(*job)
        assert caught.value.cause == cause
        assert sandbox.run(abs, -1) == 1


def test_heartbeats_let_a_long_job_finish(strict):
    assert strict.run(jobs.work_in_steps, 6, 0.1) == 6
    assert heartbeat() is None


def test_items_before_a_failure_arrive(sandbox):
    items = sandbox.stream(jobs.yield_then, jobs.crash)
    assert next(items) != os.getpid()
    with pytest.raises(UnreadableFile, match="crashed"):
        next(items)


def test_a_slow_consumer_holds_the_worker_back_and_is_not_held_against_it(strict, tmp_path):
    items = strict.stream(jobs.large_items, 5, tmp_path / "progress")
    assert next(items)[0] == 0
    time.sleep(0.8)
    assert (tmp_path / "progress").read_text() in ("", "0", "1")
    assert [item[0] for item in items] == [1, 2, 3, 4]


def test_an_abandoned_stream_frees_its_worker(sandbox):
    pid = next(sandbox.stream(jobs.yield_then, time.sleep, 1000))
    assert sandbox.run(os.getpid) != pid and is_gone(pid)


def test_a_worker_killed_from_outside_costs_no_job(sandbox, tmp_path):
    os.kill(sandbox.run(os.getpid), signal.SIGKILL)
    assert sandbox.run(abs, -1) == 1
    assert sandbox.run(jobs.die_once, tmp_path / "tried") == "second try"


def test_a_stream_that_has_begun_is_not_repeated(sandbox, tmp_path):
    with pytest.raises(UnreadableFile, match="killed"):
        list(sandbox.stream(jobs.yield_then, jobs.die_once, tmp_path / "tried"))


def test_ctrl_c_leaves_a_worker_alone(sandbox):
    pid = sandbox.run(os.getpid)
    os.kill(pid, signal.SIGINT)
    assert sandbox.run(os.getpid) == pid


def test_threads_share_the_workers_which_outlive_them(tmp_path):
    with Sandbox(2) as sandbox:
        with ThreadPoolExecutor(6) as threads:
            pids = set(threads.map(lambda _: sandbox.run(jobs.meet, tmp_path, 2), range(30)))
        assert len(pids) == 2 and sandbox.run(os.getpid) in pids
    assert all(map(is_gone, pids))


def test_closing_ends_running_and_waiting_jobs(sandbox, tmp_path):
    with ThreadPoolExecutor(2) as threads:
        calls = [threads.submit(sandbox.run, jobs.meet, tmp_path, 2) for _ in range(2)]
        wait_until(lambda: any(tmp_path.iterdir()))
        sandbox.close()
        assert [type(call.exception()) for call in calls] == [Unavailable, Unavailable]


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere native code runs on until its time is up")
def test_a_worker_dies_with_its_parent_and_never_imports_its_script(tmp_path):
    marker, script = tmp_path / "pid", tmp_path / "script.py"
    script.write_text(
        "import pathlib, sys\n"
        "from outcrop.sandbox import Sandbox\n"
        "from tests.sandbox import jobs\n"
        "print('started', flush=True)\n"
        "Sandbox(1).run(jobs.spin_in_native_code, pathlib.Path(sys.argv[1]))\n"
    )
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    with subprocess.Popen([sys.executable, script, marker], env=environment, stdout=subprocess.PIPE) as parent:
        try:
            wait_until(lambda: marker.exists() and marker.read_text())
        finally:
            parent.kill()
        assert parent.stdout.read() == b"started\n"
    wait_until(lambda: is_gone(int(marker.read_text())))


def test_a_worker_inherits_no_secret(sandbox, monkeypatch):
    secrets = "OUTCROP_ADMIN_KEY OUTCROP_TLS_KEY OUTCROP_REDIS_URL OUTCROP_QDRANT_URL AWS_REGION HF_TOKEN".split()
    for name in (*secrets, "OUTCROP_OCR_MODELS"):
        monkeypatch.setenv(name, "set")
    assert [sandbox.run(os.getenv, name) for name in secrets] == [None] * len(secrets)
    assert sandbox.run(os.getenv, "OUTCROP_OCR_MODELS") == "set"
