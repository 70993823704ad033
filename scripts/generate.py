"""Regenerates all that is committed and comes from protos/. Run it as `python -m scripts.generate`.

Java is not among that: its code must match the protobuf runtime, so Maven generates it in the build.
"""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path

from scripts import api_reference, compatibility, generate_stubs
from scripts.protos import ROOT, protoc, public_files

TYPESCRIPT = ROOT / "clients/typescript"
GO_PLUGINS = ("go", "go-grpc")


def go(folder: Path) -> None:
    options = ["module=outcrop/outcropv1", *(f"M{file}=outcrop/outcropv1" for file in public_files())]
    _empty(folder)
    protoc(f"--{plugin}_{flag}" for plugin in GO_PLUGINS for flag in (f"out={folder}", f"opt={','.join(options)}"))


def typescript(folder: Path, package: Path = TYPESCRIPT) -> None:
    """`package` is the client's folder, or a copy of it, after `npm ci`."""
    plugin = package / "node_modules/.bin/protoc-gen-es"
    _empty(folder)
    protoc([f"--plugin=protoc-gen-es={plugin}", f"--es_out={folder}", "--es_opt=target=ts,import_extension=js"])


def _empty(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--accept-breaking", action="store_true", help="allow a break of what no release holds yet")
    arguments = parser.parse_args()
    needed = ["npm", *(f"protoc-gen-{plugin}" for plugin in GO_PLUGINS)]
    if absent := [name for name in needed if not shutil.which(name)]:
        sys.exit(f"Install {' and '.join(absent)} first. Debian has packages of these names.")
    generate_stubs.main()
    go(ROOT / "clients/go/outcropv1")
    subprocess.run(["npm", "ci", "--silent"], cwd=TYPESCRIPT, check=True)
    typescript(TYPESCRIPT / "src/gen")
    api_reference.PAGE.write_text(api_reference.markdown(), encoding="utf-8")
    sys.exit(compatibility.advance(accept_breaking=arguments.accept_breaking))


if __name__ == "__main__":
    main()
