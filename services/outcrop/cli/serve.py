"""`outcrop serve`."""

import argparse
import os
import signal
import sys
import threading
from typing import TYPE_CHECKING

from outcrop.cli.common import Commands, Options, UsageError, complain, require_services
from outcrop.errors import OutcropError

if TYPE_CHECKING:
    from outcrop.client import Client
    from outcrop.serving.environment import Environment


def register(commands: Commands) -> None:
    from outcrop.settings import DEFAULT_PORT, SERVICES

    parser = commands.add("serve", serve, json=False)
    parser.add_argument("paths", nargs="*", metavar="PATH", help="files and folders to add once it runs")
    parser.add_argument("--only", choices=SERVICES, help="run this service alone")
    parser.add_argument("--listen", metavar="HOST:PORT", help=f"default: 127.0.0.1:{DEFAULT_PORT}")
    parser.add_argument(
        "--sample", action="store_true", help="add a small sample archive to an empty one, and search it"
    )
    parser.add_argument("--transient", action="store_true", help=argparse.SUPPRESS)
    parser.add_argument("--child", action="store_true", help=argparse.SUPPRESS)


def serve(options: Options) -> int:
    """Run the services until stopped."""
    if options.only and (options.paths or options.sample):
        raise UsageError("one service alone cannot add files; use `outcrop add`")
    require_services()
    # Work is spread over threads and processes already, and libraries' own pools would only compete with them.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ.setdefault(variable, "1")
    if options.transient:
        os.environ.setdefault("OUTCROP_LOG", "warning")

    from outcrop.client.home import OWNED_STATUS, Home, Owned
    from outcrop.serving import logs
    from outcrop.serving.child import end_with_parent
    from outcrop.serving.run import running

    logs.start(options.only or "all", "json" if options.only and not options.child else "text")
    if options.child:
        end_with_parent()
    try:
        with running(options.only, options.listen, transient=options.transient, child=options.child) as environment:
            address = environment.addresses[options.only or "gateway"]
            if options.transient:
                Home(environment.home).await_last_client(environment.stopping)
            else:
                if not options.child:
                    print(f"Outcrop serves {options.only or environment.home} at {address}", flush=True)
                if environment.page:
                    print(f"The web page is at {environment.page}", flush=True)
                if options.paths or options.sample:
                    threading.Thread(target=_fill, args=(options, environment), daemon=True).start()
                while not environment.stopping.wait(1):
                    pass
    except Owned:
        if options.transient:
            return OWNED_STATUS
        raise
    sys.stdout.flush()
    if options.transient and os.getpgrp() == os.getpid():
        os.killpg(0, signal.SIGTERM)  # an export that nobody waits for any more
    os._exit(0)  # all is saved, and a call that is still inside a model need not be waited for


def _fill(options: Options, environment: "Environment") -> None:
    from outcrop.cli.importing import Import
    from outcrop.client import Client

    try:
        with Client(environment.socket, collection=options.collection, key=environment.owner_key) as client:
            if options.paths:
                _remove_sample(client)
                Import(options.paths).run(client)
            else:
                _show_sample(client)
        page = f"Open {environment.page}, or in" if environment.page else "In"
        print(f'Ready. {page} another terminal try: outcrop search "geological map". Ctrl-C stops it.', flush=True)
    except (OutcropError, OSError) as error:
        if not environment.stopping.is_set():
            complain(f"outcrop: {error}", lines=True)


def _show_sample(client: "Client") -> None:
    from outcrop.cli.importing import Import
    from outcrop.cli.output import print_table
    from outcrop.cli.search import hit_row
    from outcrop.sample.archive import make_sample
    from outcrop.settings import home

    if not client.status().documents:
        Import([str(make_sample(home() / "sample"))]).run(client)
    for words in ("geological map", "seismic section with faults", "7-BR-12"):
        if hits := client.search(words, limit=3):
            print(f'\n$ outcrop search "{words}" --limit 3')
            print_table([hit_row(hit) for hit in hits])
    print()


def _remove_sample(client: "Client") -> None:
    """So that it does not turn up among a user's own figures."""
    import shutil

    from outcrop.client.inputs import path_id
    from outcrop.settings import home

    if sum(client.delete(path_id(file)) for file in (home() / "sample").glob("*")):
        shutil.rmtree(home() / "sample")
        print("Removed the sample archive.")
