"""What comes from protos/ is up to date, and a change that would break a client is caught."""

import re
import shutil

import pytest

from scripts import api_reference, compatibility, generate
from tests.clients.builds import need, npm_package, run
from tests.support import ROOT

STALE = "run `make protos`"


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.slow
def test_the_go_code_is_that_of_the_protos(tmp_path):
    need("protoc-gen-go", "protoc-gen-go-grpc")
    generate.go(tmp_path / "made")
    assert contents(tmp_path / "made") == contents(ROOT / "clients/go/outcropv1"), STALE


@pytest.mark.slow
def test_the_typescript_code_is_that_of_the_protos(tmp_path):
    generate.typescript(tmp_path / "made", npm_package(tmp_path / "package"))
    assert contents(tmp_path / "made") == contents(ROOT / "clients/typescript/src/gen"), STALE


def test_the_reference_is_that_of_the_protos():
    page = api_reference.markdown()
    assert page == api_reference.PAGE.read_text("utf-8"), STALE
    source = "".join(path.read_text("utf-8") for path in (ROOT / "protos/outcrop/v1").glob("*.proto"))
    words = " ".join(page.replace("\\", "").split())
    assert [comment for comment in re.findall(r"^\s*// (.*)", source, re.MULTILINE) if comment not in words] == []
    assert "| `metadata` | map of string to [Value](#value) |" in page


def test_the_baseline_is_that_of_the_protos():
    assert compatibility.snapshot() == (ROOT / compatibility.BASELINE).read_bytes(), STALE


@pytest.fixture
def copy(tmp_path):
    """The protos without their history."""
    shutil.copytree(ROOT / "protos", tmp_path / "protos")
    return tmp_path


def edit(root, old, new):
    path = root / "protos/outcrop/v1/search.proto"
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_a_break_is_refused_until_it_is_accepted(copy):
    edit(copy, "message Hit {", "message Hit {\n  string added = 99;")
    assert compatibility.advance(copy) is None
    edit(copy, "string added = 99;", "int32 added = 99;")
    assert '"added"' in compatibility.advance(copy)
    assert '"added"' in compatibility.check(copy)
    assert compatibility.advance(copy, accept_breaking=True) is None
    assert compatibility.check(copy) is None


def test_a_break_of_a_release_cannot_be_accepted(copy):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for command in (["init"], ["add", "."], ["commit", "-m", "Release"], ["tag", "-a", "v0.1.0", "-m", "Release"]):
        run("git", *identity, *command, cwd=copy)
    assert compatibility.check(copy) is None
    edit(copy, "float score = 2;", "")
    breaks = compatibility.advance(copy, accept_breaking=True)
    assert '"score"' in breaks and "v0.1.0" in breaks
