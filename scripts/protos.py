"""The public protos, and protoc for the scripts that read them."""

import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROTOS = ROOT / "protos"


def public_files(protos: Path = PROTOS) -> list[str]:
    return sorted(path.relative_to(protos).as_posix() for path in protos.glob("outcrop/v1/*.proto"))


def protoc(flags: Iterable[str], protos: Path = PROTOS) -> None:
    """Runs the pinned compiler of `grpcio-tools`, so that every machine writes the same bytes."""
    command = [sys.executable, "-m", "grpc_tools.protoc", f"-I{protos}", *flags, *public_files(protos)]
    subprocess.run(command, check=True)


def descriptors(flag: str, protos: Path = PROTOS) -> bytes:
    """The API as a serialised FileDescriptorSet."""
    with tempfile.TemporaryDirectory() as folder:
        protoc([f"--descriptor_set_out={folder}/api.binpb", flag], protos)
        return Path(folder, "api.binpb").read_bytes()
