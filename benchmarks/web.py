"""How soon the web page shows 60 results with their thumbnails, and what HTTP adds to an upload.

python benchmarks/web.py SEED_HOME BIG_HOME [--figures 10000]

BIG_HOME is filled, once, from the real figures of SEED_HOME, as in search_scale.py. It needs `chromium` on PATH.
The baselines are the same calls over gRPC, with no browser and no JSON.
"""

import argparse
import http.client
import os
import random
import shutil
import socket
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import grpc
import numpy as np
import psutil
from playwright.sync_api import sync_playwright
from search_scale import THINGS, fill
from served import served

from outcrop.client import Client
from outcrop.v1.figures_pb2 import BatchGetThumbnailsRequest
from outcrop.v1.figures_pb2_grpc import FigureServiceStub

RESULTS, QUERIES, UPLOAD_MEGABYTES = 60, 20, 500
QUIET = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"
# From the start of navigation, or from the last key press, until the frame after all new thumbnails have loaded.
STOPWATCH = f"""
window.started = 0;
addEventListener("keydown", (event) => (window.started = event.timeStamp), true);
window.restart = () => (window.shown = new Promise((resolve) => {{
    let count = 0;
    document.addEventListener("load", function counted({{ target }}) {{
        if (!target.closest(".card") || ++count < {RESULTS}) return;
        document.removeEventListener("load", counted, true);
        requestAnimationFrame(() => setTimeout(() => resolve((performance.now() - window.started) / 1000)));
    }}, true);
}}));
restart();
"""


def new_words() -> str:
    """Never the same twice, or the text encoder's cache would answer."""
    return f"{random.choice(THINGS)} {random.randrange(10**6)}"


def report(name: str, once: Callable[[], float], baseline: float = 0) -> float:
    median, high = np.percentile([once() for _ in range(QUERIES + 2)][2:], [50, 95])
    ratio = f", {median / baseline:.1f} times the baseline" if baseline else ""
    print(f"{name:40}{1000 * median:5.0f} ms median, {1000 * high:5.0f} ms p95{ratio}", flush=True)
    return median


def searches(client: Client, address: str, url: str) -> None:
    figures = FigureServiceStub(grpc.insecure_channel(address))

    def over_grpc() -> float:
        started = time.perf_counter()
        ids = [hit.figure.id for hit in client.search(new_words(), limit=RESULTS)]
        assert len(list(figures.BatchGetThumbnails(BatchGetThumbnailsRequest(ids=ids)))) == RESULTS
        return time.perf_counter() - started

    def typed() -> float:
        page.get_by_role("searchbox").fill(new_words())
        page.wait_for_timeout(300)  # as long as it takes to type, in which the last search's filters arrive
        page.evaluate("void restart()")
        page.keyboard.press("Enter")
        return page.evaluate("shown")

    def linked() -> float:
        page.goto("about:blank")
        page.wait_for_timeout(300)  # for the last page's calls and clean-up to end
        page.goto(f"{url}/#/search?q={new_words()}", wait_until="commit")
        return page.evaluate("shown")

    def first_visit() -> float:
        page.context.new_cdp_session(page).send("Network.clearBrowserCache")
        return linked()

    baseline = report("gRPC: search and thumbnails", over_grpc)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET.split())
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.add_init_script(STOPWATCH)
        page.goto(url)
        report("the page, from Enter", typed, baseline)
        report("the page, loaded from a link", linked, baseline)
        report("the same, on a first visit", first_visit, baseline)


def uploads(address: str, url: str, pid: int) -> None:
    with tempfile.NamedTemporaryFile() as file, Client(address, collection="uploads") as client:
        for _ in range(UPLOAD_MEGABYTES):
            file.write(os.urandom(10**6))
        file.flush()

        def over_http() -> None:
            file.seek(0)
            connection = http.client.HTTPConnection(url.removeprefix("http://"), blocksize=1 << 20)
            connection.request("PUT", "/outcrop.v1.DocumentService/UploadDocument?collection=uploads&id=b", file)
            assert connection.getresponse().status == 200

        client.create_collection()
        for name, upload in (("gRPC", lambda: client.add(file.name, id="a", wait=False)), ("HTTP", over_http)):
            before, started = psutil.Process(pid).memory_info().rss, time.perf_counter()
            upload()
            rate = UPLOAD_MEGABYTES / (time.perf_counter() - started)
            grown = (psutil.Process(pid).memory_info().rss - before) / 1e6
            print(f"{name}: {UPLOAD_MEGABYTES} MB uploaded at {rate:.0f} MB/s; the server grew by {grown:.0f} MB")
            client.settle()
        client.delete_collection("uploads")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("seed_home", "big_home"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--figures", type=int, default=10_000)
    options = parser.parse_args()
    if not options.big_home.exists():
        fill(options.seed_home, options.big_home, options.figures)
    with socket.create_server(("127.0.0.1", 0)) as free:
        door = os.environ["OUTCROP_HTTP_ADDRESS"] = f"127.0.0.1:{free.getsockname()[1]}"
    with served(options.big_home) as server, Client(server.address) as client:
        client.search("wait for the index")
        print(f"{client.status().figures:,} figures")
        searches(client, server.address, f"http://{door}")
        uploads(server.address, f"http://{door}", server.pid)


if __name__ == "__main__":
    main()
