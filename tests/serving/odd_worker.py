"""`outcrop`, with an ingest that dies on the document `poison`, and lingers over `slow` until a file appears."""

import os
import signal
import sys
import time
from pathlib import Path

from outcrop.cli.main import main
from outcrop.ingest.pipeline import Pipeline

run = Pipeline.run


def odd(self, task, checkpoint):
    name, notes = task.document.document.id, Path(os.environ["NOTES"])
    with (notes / "runs").open("a") as runs:
        print(name, file=runs)
    if name == "poison":
        time.sleep(0.3)
        os.kill(os.getpid(), signal.SIGKILL)
    while name.startswith("slow") and not (notes / "go").exists():
        checkpoint()
        time.sleep(0.02)
    if name == "faulty":
        raise KeyError("unforeseen")
    return run(self, task, checkpoint)


if __name__ == "__main__":
    Pipeline.run = odd
    sys.exit(main())
