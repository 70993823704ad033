"""Builds and checks each client, with its driver and its README's example, in a folder away from the checkout.

Debian's packages (.ci/packages) stand in for the Go modules and the Maven artifacts, so neither needs a network.
"""

import os
import platform
import re
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

from scripts.protos import PROTOS, public_files
from tests.programs import missing, program
from tests.support import ROOT

SOURCES = Path(__file__).parent / "sources"
GO_LIBRARIES = Path("/usr/share/gocode")
NETTY_TLS = Path(f"/usr/lib/{platform.machine()}-linux-gnu/jni/libnetty-tcnative.so")
JARS = [
    Path(f"/usr/share/java/{name}.jar")
    for name in (
        "error-prone-annotations geronimo-annotation-1.3-spec grpc-api grpc-context grpc-core grpc-netty grpc-protobuf "
        "grpc-protobuf-lite grpc-stub guava jctools-core jsr305 netty-buffer netty-codec netty-codec-http "
        "netty-codec-http2 netty-common netty-handler netty-handler-proxy netty-resolver netty-transport "
        "netty-tcnative perfmark-api protobuf"
    ).split()
]


class Build(NamedTuple):
    """The commands that run the two programs."""

    driver: list
    example: list


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=600, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def need(*things):
    """Programs by name, and files by path."""
    for thing in things:
        if not (thing.exists() if isinstance(thing, Path) else shutil.which(thing)):
            missing(f"needs {thing}; .ci/packages lists Debian's packages")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def npm_package(folder):
    """A copy of the TypeScript client, with its tools installed."""
    need("npm")
    shutil.copytree(ROOT / "clients/typescript", folder, ignore=shutil.ignore_patterns("node_modules", "dist", "*.tgz"))
    run("npm", "ci", "--prefer-offline", cwd=folder)
    return folder


def typescript(folder):
    package, user = npm_package(folder / "package"), folder / "user"
    run("npm", "pack", cwd=package)
    user.mkdir()
    (user / "package.json").write_text('{"type": "module"}')
    run("npm", "install", "--prefer-offline", *package.glob("*.tgz"), cwd=user)
    shutil.copy(SOURCES / "driver.ts", user)
    example, generated_calls = blocks("clients/typescript/README.md", "ts")
    (user / "example.ts").write_text(example)
    (user / "more.ts").write_text(example + generated_calls)
    options = ["--strict", "--target", "es2023", "--module", "nodenext", "--types", "node"]
    run(package / "node_modules/.bin/tsc", *options, "driver.ts", "example.ts", "more.ts", cwd=user)
    return Build(["node", user / "driver.js"], ["node", user / "example.js"])


def go(folder):
    need(GO_LIBRARIES / "src/google.golang.org/grpc")
    tool, source = Path(program("go")), folder / "src"
    shutil.copytree(ROOT / "clients/go", source / "outcrop")
    for name in ("driver", "example"):
        (source / name).mkdir()
    shutil.copy(SOURCES / "driver.go", source / "driver")
    (source / "example/main.go").write_text(blocks("clients/go/README.md", "go")[0])
    offline = {"GO111MODULE": "off", "GOTOOLCHAIN": "local", "CGO_ENABLED": "0", "GOPATH": f"{folder}:{GO_LIBRARIES}"}
    options = {"cwd": source, "env": os.environ | offline}
    quickly = "-gcflags=all=-N -l -dwarf=false"
    assert run(tool.with_name("gofmt"), "-d", ".", **options) == ""
    run(tool, "build", quickly, "-ldflags=-s", "-o", f"{folder}/bin/", "driver", "example", **options)
    run(tool, "vet", quickly, "outcrop", "driver", "example", **options)
    run(tool, "mod", "edit", "-json", cwd=source / "outcrop", env=options["env"] | {"GO111MODULE": "on"})
    return Build([folder / "bin/driver"], [folder / "bin/example"])


def java(folder):
    need("javac", Path("/usr/bin/protoc"), Path("/usr/bin/grpc_java_plugin"), NETTY_TLS, *JARS)
    generated, classes = folder / "generated", folder / "classes"
    generated.mkdir()
    plugin = ["--plugin=protoc-gen-grpc-java=/usr/bin/grpc_java_plugin", f"--grpc-java_out={generated}"]
    run("/usr/bin/protoc", f"-I{PROTOS}", f"--java_out={generated}", *plugin, *public_files())
    (folder / "Example.java").write_text(blocks("clients/java/README.md", "java")[0])
    path = ["--class-path", os.pathsep.join(map(str, [classes, *JARS]))]
    quickly = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
    javac = ["javac", *(f"-J{flag}" for flag in quickly), "--release", "17", "-encoding", "UTF-8", "-d", classes, *path]
    run(*javac, "-nowarn", *generated.rglob("*.java"))
    written = [*(ROOT / "clients/java/src/main").rglob("*.java"), SOURCES / "Driver.java", folder / "Example.java"]
    run(*javac, "-Xlint:all,-path", "-Xdoclint:all,-missing", "-Werror", *written)
    # Debian's Netty speaks HTTP/2 over TLS only through this library, which loads only under its original name.
    shutil.copy(NETTY_TLS, folder / "libnetty_tcnative.so")
    command = ["java", *quickly, f"-Djava.library.path={folder}", *path]
    return Build([*command, "Driver"], [*command, "Example"])
