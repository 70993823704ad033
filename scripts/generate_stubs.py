"""Generates the Python stubs from protos/. They are committed, so that an install from git needs no protoc."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TARGETS = {"outcrop/v1": "clients/python", "outcrop/internal/v1": "services"}


def main() -> None:
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for package, target in TARGETS.items():
        sources = sorted((ROOT / "protos" / package).glob("*.proto"))
        outputs = [f"--{plugin}_out={target}" for plugin in ("python", "pyi", "grpc_python")]
        outputs.append(f"--mypy_grpc_out=quiet:{target}")
        command = [sys.executable, "-m", "grpc_tools.protoc", f"-I{ROOT / 'protos'}", *outputs, *map(str, sources)]
        subprocess.run(command, cwd=ROOT, env=environment, check=True)
        with_service = {source.stem for source in sources if "\nservice " in source.read_text(encoding="utf-8")}
        for stub in (ROOT / target / package).glob("*_pb2*"):
            stem, _, rest = stub.name.partition("_pb2")
            if stem not in (with_service if rest.startswith("_grpc") else {source.stem for source in sources}):
                stub.unlink()


if __name__ == "__main__":
    main()
