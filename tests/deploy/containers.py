"""Runs the containers of a manifest as processes, with their own commands and variables.

Only addresses and paths are changed: each port becomes a free one on loopback, and each volume a folder.
"""

import contextlib
import json
import math
import os
import re
import shlex
import signal
import socket
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from outcrop.documents.ocr.models import fetch_models
from tests.deploy import image
from tests.deploy.manifests import of_kind, pods
from tests.programs import program

WEB_OFFSET = 60


@dataclass
class Container:
    name: str
    image: str
    command: list
    variables: dict
    mounts: dict
    """The folder or file at each path."""
    probes: dict = field(default_factory=dict)
    """Each is a command, or a port and a path."""


def of_kubernetes(objects, secrets, tls, folder):
    """What a kubelet would start. `secrets` holds each Secret's values, and `tls` is the folder of outcrop-tls."""
    sources = {"secret": secrets, "configMap": {n: c["data"] for n, c in of_kind(objects, "ConfigMap").items()}}

    def values(kind, reference):
        known = sources[kind.removesuffix("Ref").removesuffix("Key")]
        return known.get(reference["name"], {}) if reference.get("optional") else known[reference["name"]]

    def variables(container):
        found = {}
        for entry in container.get("envFrom", []):
            found |= values(*next(iter(entry.items())))
        for entry in container.get("env", []):
            [(kind, reference)] = entry.get("valueFrom", {None: None}).items()
            if kind == "resourceFieldRef":
                assert reference == {"resource": "requests.cpu"}
                found[entry["name"]] = str(
                    math.ceil(float(container["resources"]["requests"]["cpu"].replace("m", "e-3")))
                )
            else:
                found[entry["name"]] = values(kind, reference)[reference["key"]] if kind else entry["value"]
        return found

    def place(pod, volume):
        if "secret" in volume:
            return {"outcrop-tls": tls}[volume["secret"]["secretName"]]
        return folder / volume.get("persistentVolumeClaim", {}).get("claimName", f"{pod}-{volume['name']}")

    def probe(container, described):
        if "exec" in described:
            return described["exec"]["command"]
        ports = {port["name"]: port["containerPort"] for port in container["ports"]}
        return ports[described["httpGet"]["port"]], described["httpGet"]["path"]

    made = {}
    for pod, described in pods(objects).items():
        volumes = {volume["name"]: place(pod, volume) for volume in described["spec"]["volumes"]}
        for container in described["spec"].get("initContainers", []) + described["spec"]["containers"]:
            name, own = pod if container["name"] == "main" else container["name"], variables(container)
            command = container.get("command", image.ENTRYPOINT) + container.get("args", [])
            made[name] = Container(
                name,
                container["image"],
                [re.sub(r"\$\((\w+)\)", lambda found, own=own: own[found[1]], word) for word in command],
                own,
                {mount["mountPath"]: volumes[mount["name"]] for mount in container["volumeMounts"]},
                {kind: probe(container, value) for kind, value in container.items() if kind.endswith("Probe")},
            )
    return made


def compose(docker, *files):
    """`docker-compose config`, which needs no engine."""
    command = [program("docker-compose"), *(f"--file={docker / name}" for name in files), "config", "--format=json"]
    variables = {"PATH": os.environ["PATH"], "HOME": str(docker)}
    return subprocess.run(command, env=variables, capture_output=True, text=True)


def of_compose(docker, folder):
    project, made = json.loads(compose(docker, "compose.yaml").stdout), {}
    for name, service in project["services"].items():
        mounts = {
            v["target"]: folder / v.get("source", name + v["target"].replace("/", "-")) for v in service["volumes"]
        }
        mounts |= {s["target"]: Path(project["secrets"][s["source"]]["file"]) for s in service.get("secrets", [])}
        made[name] = Container(
            name,
            service["image"],
            (image.ENTRYPOINT if service["image"] in image.EXTRAS else []) + (service["command"] or []),
            service.get("environment", {}),
            mounts,
            {"readinessProbe": service["healthcheck"]["test"][1:]} if "healthcheck" in service else {},
        )
    return made, project


class Machine(contextlib.ExitStack):
    """`may_connect(caller, target, port)` says which addresses work. The others lead to a port that refuses."""

    def __init__(self, containers, images, folder, may_connect):
        super().__init__()
        self.containers, self.processes, self.dialled = containers, {}, set()
        self._images, self._folder, self._may_connect = images, folder, may_connect
        self.ports = {}
        self._refusing = self._reserve()

    def port(self, name, port):
        while (name, port) not in self.ports:
            found = self._reserve()
            with contextlib.suppress(OSError, OverflowError):
                if (name, port) == ("gateway", 7420):  # its web page takes a port that no variable names
                    self.ports[name, port + WEB_OFFSET] = self._reserve(found + WEB_OFFSET)
                self.ports[name, port] = found
        return self.ports[name, port]

    def start(self, name):
        container = self.containers[name]
        # Redis listens on every interface unless it is told otherwise.
        command = container.command + (["--bind", "127.0.0.1"] if name == "redis" else [])
        with (self._folder / f"{name}.log").open("w") as log:
            process = subprocess.Popen(**self._launch(container, command), stdout=log, stderr=log, process_group=0)
        self.processes[name] = self.enter_context(process)
        self.callback(lambda: process.poll() is None and os.killpg(process.pid, signal.SIGKILL))
        return process

    def execute(self, name, command):
        return subprocess.run(**self._launch(self.containers[name], command), capture_output=True, text=True)

    def variables(self, name):
        container = self.containers[name]
        return {variable: self._mapped(container, value) for variable, value in container.variables.items()}

    def log(self, name):
        return (self._folder / f"{name}.log").read_text()

    def root(self, name):
        """Stands for the container's root file system. Each volume is a link in it."""
        if not (root := self._folder / f"{name}-root").exists():
            for inner, place in sorted(self.containers[name].mounts.items()):
                if not place.exists():
                    place.mkdir(parents=True)
                (root / inner[1:]).parent.mkdir(parents=True, exist_ok=True)
                (root / inner[1:]).symlink_to(place)
        return root

    def written_outside_volumes(self, name):
        root, mounts = self.root(name), self.containers[name].mounts
        found = ("/" / path.relative_to(root) for path in root.rglob("*"))
        return [
            path for path in found if not any(path.is_relative_to(m) or Path(m).is_relative_to(path) for m in mounts)
        ]

    def _reserve(self, port=0):
        """Bound but not listening, so that no other test is given the port, and its server can still take it."""
        held = self.enter_context(socket.socket())
        held.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        held.bind(("127.0.0.1", port))
        return held.getsockname()[1]

    def _launch(self, container, command):
        variables = self.variables(container.name)
        if container.image in image.EXTRAS:
            own = {name: self._mapped(container, value) for name, value in image.VARIABLES.items()}
            variables = own | {"OUTCROP_OCR_MODELS": str(fetch_models()), "HF_HUB_OFFLINE": "1"} | variables
            variables["PATH"] = f"{self._images.programs(container.image)}:{os.defpath}"
        else:
            variables["PATH"] = f"{Path(program('redis-server')).parent}:{os.defpath}"
        variables["TMPDIR"] = self._mapped(container, "/tmp")
        arguments = [self._mapped(container, word) for word in command]
        return {"args": arguments, "env": variables, "cwd": self.root(container.name)}

    def _mapped(self, container, text):
        def address(found):
            host, port = found[1], int(found[2])
            if host in ("0.0.0.0", "127.0.0.1", container.name):
                return f"127.0.0.1:{self.port(container.name, port)}"
            if not self._may_connect(container.name, host, port):
                return f"127.0.0.1:{self._refusing}"
            self.dialled.add((host, port))
            return f"127.0.0.1:{self.port(host, port)}"

        def path(found):
            return f"{self.root(container.name)}{found[0]}"

        if text.startswith("http://127.0.0.1:"):  # the test's own S3 server
            return text
        if (container.name, text) == ("redis", "6379"):
            return str(self.port("redis", 6379))
        return re.sub(r"(?:^|(?<==))/[\w./-]+$", path, re.sub(r"([\w.]+):(\d{4})\b", address, text))


def read_variables(path):
    return dict(word.split("=", 1) for word in shlex.split(path.read_text()))
