"""Stands in for docker/Dockerfile's images where there is no engine.

Each is a virtual environment with the wheel that the build context gives, and with those of this environment's
packages that the image's extras call for, and no others.
"""

import importlib.metadata
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
import venv
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support import ROOT

DOCKERFILE = (ROOT / "docker/Dockerfile").read_text("utf-8")
EXTRAS = {
    image: extras or re.search(r"^ARG EXTRAS=(.*)", DOCKERFILE, re.MULTILINE)[1]
    for image, extras in re.findall(r"docker build .* -t (\S+) (?:--build-arg EXTRAS=(\S+))?", DOCKERFILE)
}
"""Of each image, as the Dockerfile's header builds it."""


def instructions(name):
    return re.findall(rf"^{name} (.*)", DOCKERFILE.replace("\\\n", ""), re.MULTILINE)


ENTRYPOINT = json.loads(instructions("ENTRYPOINT")[0])
VARIABLES = dict(pair.split("=", 1) for line in instructions("ENV") for pair in line.split())


def requested(image):
    """What the build asks pip for."""
    extras = re.search(r'pip install "/src(\[.*?\])"', DOCKERFILE)[1]
    return "outcrop" + extras.replace("${EXTRAS}", EXTRAS[image])


def copy_context(source, folder):
    """What .dockerignore lets through."""
    everything, *rules = re.findall(r"^[^#\n].*", (ROOT / ".dockerignore").read_text("utf-8"), re.MULTILINE)
    assert everything == "*"
    ignored = shutil.ignore_patterns(*(rule.removeprefix("**/") for rule in rules if rule[0] != "!"))
    folder.mkdir()
    for name in (rule[1:] for rule in rules if rule[0] == "!"):
        if (source / name).is_dir():
            shutil.copytree(source / name, folder / name, ignore=ignored)
        else:
            shutil.copy(source / name, folder / name)


def build_wheel(source, folder):
    command = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder]
    subprocess.run(command, cwd=source, check=True, capture_output=True)
    [wheel] = folder.glob("*.whl")
    return wheel


def dependencies(requirement):
    """The names of all that pip would install. Those that are not installed here are not followed further."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    own = project["optional-dependencies"] | {"": project["dependencies"]}
    installed = {canonicalize_name(found.name): found for found in list(importlib.metadata.distributions())[::-1]}
    seen, waiting = set(), [Requirement(requirement)]
    while waiting:
        wanted = waiting.pop()
        for name, extra in {(canonicalize_name(wanted.name), extra) for extra in ("", *wanted.extras)} - seen:
            seen.add((name, extra))
            listed = own[extra] if name == "outcrop" else installed[name].requires if name in installed else None
            needs = map(Requirement, listed or [])
            waiting += [need for need in needs if not need.marker or need.marker.evaluate({"extra": extra})]
    return {name for name, _ in seen} - {"outcrop"}


def install(requirement, wheel, folder):
    """Makes the environment, and returns its `bin`. pip confirms that it lacks nothing."""
    venv.create(folder, symlinks=True)
    [packages] = folder.glob("lib/*/site-packages")
    for distribution in map(importlib.metadata.distribution, dependencies(requirement)):
        listed = distribution.read_text("RECORD").splitlines()
        for top in {re.match("[^/,]*", line)[0] for line in listed} - {"..", "__pycache__"}:
            if not os.path.lexists(packages / top):
                (packages / top).symlink_to(distribution.locate_file(top))
    wanted = requirement.replace("outcrop", str(wheel), 1)
    command = [sys.executable, "-m", "pip", "--python", folder / "bin/python", "install", "--no-index", wanted]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return folder / "bin"


def python_steps():
    """The programs that the build runs with `python -c`."""
    words = [word for line in instructions("RUN") for word in shlex.split(line)]
    return [words[index + 1] for index, word in enumerate(words) if word == "-c"]


class Images:
    def __init__(self, folder: Path):
        copy_context(ROOT, folder / "context")
        self.wheel = build_wheel(folder / "context", folder / "wheel")
        self._folder, self._made = folder, {}

    def programs(self, image):
        if image not in self._made:
            self._made[image] = install(requested(image), self.wheel, self._folder / image.partition(":")[0])
        return self._made[image]
