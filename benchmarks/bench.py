"""Outcrop's speed beside its peers, interleaved in one run. Each section rewrites its table in docs/speed.md.

python -m benchmarks.bench [SECTION...] [--data FOLDER] [--dry]
"""

import argparse
import importlib
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.speed.inputs import Inputs
from benchmarks.speed.timing import hardware

ROOT = Path(__file__).resolve().parent.parent
SECTIONS = ("windows", "backbones", "files", "gpu", "adding", "growth", "starting", "interfaces")


def run(section: str, data: Path, *, dry: bool) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        text = importlib.import_module(f"benchmarks.speed.{section}").measure(Inputs(data, Path(scratch)))
    if text is None:
        return
    print(text := f"{text}\n\n*{hardware()}*", end="\n\n", flush=True)
    if not dry:
        page = ROOT / "docs/speed.md"
        place = re.compile(rf"(?<=<!-- {section} -->\n).*?(?=<!-- end -->)", re.DOTALL)
        page.write_text(place.sub(lambda _: f"{text}\n", page.read_text(encoding="utf-8"), count=1), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"of {', '.join(SECTIONS)}; default: all")
    parser.add_argument("--data", type=Path, default=ROOT.parent / "shared/data", help="labelled folders, and PDFs")
    parser.add_argument("--dry", action="store_true", help="print the tables, and leave the page as it is")
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"there is no section {unknown.pop()}")
    if len(options.sections) == 1:
        run(options.sections[0], options.data, dry=options.dry)
        return
    for section in options.sections or SECTIONS:  # a process each, so that no runtime's threads outlive their section
        command = [sys.executable, "-m", "benchmarks.bench", section, "--data", options.data, *["--dry"] * options.dry]
        subprocess.run(command, check=True, cwd=ROOT)


if __name__ == "__main__":
    main()
