"""A real S3 server on loopback: SeaweedFS. Import the `s3` fixture, or use the class."""

import json
import socket
import subprocess
import urllib.request
from pathlib import Path

import pytest

from tests.programs import free_port, program
from tests.support import eventually

BUCKET, KEY_ID, SECRET = "outcrop", "test-key-id", "test-secret-that-no-log-may-hold"
_PORTS = [f"-{part}.port{kind}" for part in ("s3", "filer", "master", "volume") for kind in ("", ".grpc")]


class S3:
    def __init__(self, folder):
        self._ports = {option: free_port() for option in _PORTS}
        self.port, self._filer = self._ports["-s3.port"], self._ports["-filer.port"]
        identity = {"name": "test", "credentials": [{"accessKey": KEY_ID, "secretKey": SECRET}], "actions": ["Admin"]}
        (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        command = [
            *(program("weed", "seaweedfs"), "-logtostderr", "server", "-s3", "-dir=.", "-s3.config=s3.json"),
            *("-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"),
            *("-master.telemetry=false", "-master.peers=none", "-s3.iam=false", "-s3.port.iceberg=0"),
            *("-master.volumeSizeLimitMB=256", "-volume.max=64", "-volume.minFreeSpace=100MiB"),
            *(f"{option}={port}" for option, port in self._ports.items()),
        ]
        self._log = folder / "weed.log"
        with self._log.open("w") as log:
            self.process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
        try:
            eventually(self._ready, 60)
        except BaseException:
            self.stop()
            raise

    def variables(self, prefix, port=None):
        """For a store of its own. `port` is that of a relay in front of the server."""
        return {
            "OUTCROP_STORE": f"s3://{BUCKET}/{prefix}",
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port or self.port}",
            "AWS_REGION": "us-east-1",
            "AWS_ACCESS_KEY_ID": KEY_ID,
            "AWS_SECRET_ACCESS_KEY": SECRET,
            "AWS_ALLOW_HTTP": "true",
        }

    def stop(self):
        self.process.kill()
        self.process.wait()
        for option, port in self._ports.items():  # it puts these there, whatever TMPDIR says
            Path(f"/tmp/seaweedfs{option.replace('.port.', '-')}-{port}.sock").unlink(missing_ok=True)

    def _ready(self):
        """The first write makes the bucket. The second waits out the 15 s for which a new server holds writes back."""
        assert self.process.poll() is None, self._log.read_text()[-2000:]
        request = urllib.request.Request(f"http://127.0.0.1:{self._filer}/buckets/{BUCKET}/ready", b"1", method="PUT")
        try:
            socket.create_connection(("127.0.0.1", self.port)).close()
            for _ in range(2):
                urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=30).close()
        except OSError:
            return False
        return True

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()


_running = []


@pytest.fixture(scope="session")
def s3(tmp_path_factory):
    """One server, however many modules import this."""
    if _running:
        yield _running[0]
        return
    with S3(tmp_path_factory.mktemp("s3")) as server:
        _running.append(server)
        yield server
        _running.clear()
