"""One set of tests serves every language, through a driver: a small program in sources/ that uses that client.

A driver reads a command and its words from a line, separated by tabs. It answers `ok` and the results, or else the
kind of error, its cause and its message. A COUNT of 0 means all.

| Command | Results |
| --- | --- |
| connect ADDRESS KEY CA COLLECTION ATTEMPTS | An empty word takes the default. |
| reader GROUP..., deadline MILLISECONDS | These hold until the next `connect`. |
| upload ID PATH | The revision. It sets METADATA, and the source report.pdf. |
| upload-bytes ID PATH READER... | The revision. It is bulk, and sets the label `core`. |
| wait ID | The state, the number of figures, the SHA-256 and the cause of failure. |
| get ID, update ID IF_REVISION READER... | The revision. An update removes the field `basin`. |
| delete ID | true or false |
| search COUNT TEXT, figures COUNT | Caption labels, under FILTER. |
| search-image COUNT PATH, search-part FIGURE | Caption labels. The part is the left half. |
| classify PATH LABEL... | Labels. |
| documents COUNT | Ids. |
| changes COUNT CURSOR, follow COUNT CURSOR | The cursor of each batch. |
| train NAME, download ID | By the generated code: the job's id, and the size of each chunk. |
"""

import os
import select
import subprocess
from datetime import UTC, date, datetime

from outcrop.client import Between, MapBox, Near, Not
from outcrop.values import Location

METADATA = {
    "basin": "Campos",
    "year": 2019,
    "depth": 2.5,
    "cored": True,
    "issued": date(2019, 3, 1),
    "logged": datetime(2019, 3, 1, 12, tzinfo=UTC),
    "site": Location(-22.5, -40.5),
}
FILTER = [
    ("basin", ["Santos", "Campos"]),
    ("year", Between(2010, 2019)),
    ("depth", Between(2.5)),
    ("site", Near(-22.5, -40.5, 10)),
    ("site", MapBox(-23, -41, -22, -40)),
    ("cored", Not(False)),
]


def environment(**variables):
    """This one's, without the developer's own server, key or authorities."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("OUTCROP_")}
    return inherited | {name: str(value) for name, value in variables.items()}


class Failed(Exception):
    def __init__(self, kind, cause, *message):
        super().__init__(f"{kind}({cause}): {' '.join(message)}")


class Driver:
    def __init__(self, command):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self._process = subprocess.Popen(command, env=environment(), encoding="utf-8", **pipes)

    def __call__(self, *words):
        print(*words, sep="\t", file=self._process.stdin, flush=True)
        if not select.select([self._process.stdout], [], [], 120)[0]:
            self._process.kill()
        line = self._process.stdout.readline()
        assert line, f"the driver did not answer {words}"
        outcome, *fields = line.removesuffix("\n").split("\t")
        if outcome != "ok":
            raise Failed(outcome, *fields)
        return fields

    def connect(self, address, *, key="", ca="", collection="", attempts=3):
        self("connect", address, key, ca, collection, attempts)
        return self

    def __enter__(self):
        return self

    def __exit__(self, *_):
        try:
            self._process.communicate(timeout=30)
        finally:
            self._process.kill()
        assert self._process.returncode == 0
