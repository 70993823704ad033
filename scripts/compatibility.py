"""Refuses a change to the public protos that would break a client. Run it as `python -m scripts.compatibility`.

`buf breaking` compares them with protos/baseline.binpb, which is committed so that the check needs no history and
holds in a shallow clone too. `make protos` moves it forward, but over a break only when told to. Where the clone
has release tags, the protos are also compared with the last of those, and nothing overrides that.
"""

import subprocess
import sys
from pathlib import Path

from scripts.protos import ROOT, descriptors

BASELINE = "protos/baseline.binpb"
BUF = Path(sys.executable).with_name("buf")


def check(root: Path = ROOT) -> str | None:
    """What breaks, if anything does."""
    return _against_release(root) or _against_baseline(root)


def advance(root: Path = ROOT, *, accept_breaking: bool = False) -> str | None:
    """Makes the present protos the baseline, or says what that would break."""
    if breaks := _against_release(root) if accept_breaking else check(root):
        return breaks
    (root / BASELINE).write_bytes(snapshot(root))
    return None


def snapshot(root: Path = ROOT) -> bytes:
    return descriptors("--include_imports", root / "protos")


def _against_baseline(root: Path) -> str | None:
    breaks = _buf_breaking(root, BASELINE)
    return breaks and f"{breaks}If no release holds these, and you mean it: make protos ARGS=--accept-breaking"


def _against_release(root: Path) -> str | None:
    if not (root / ".git").exists():
        return None
    newest_first = ["-c", "versionsort.suffix=-", "tag", "--sort=-version:refname"]
    command = ["git", *newest_first, "--list", "v[0-9]*", "--merged", "HEAD"]
    tags = subprocess.run(command, cwd=root, capture_output=True, text=True, check=True).stdout.split()
    breaks = _buf_breaking(root, f".git#tag={tags[0]},subdir=protos") if tags else None
    return breaks and f"{breaks}This would break the clients of release {tags[0]}."


def _buf_breaking(root: Path, against: str) -> str | None:
    command = [str(BUF), "breaking", "protos", "--against", against, "--exclude-imports"]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True, check=False)
    return done.stdout + done.stderr if done.returncode else None


if __name__ == "__main__":
    sys.exit(check())
