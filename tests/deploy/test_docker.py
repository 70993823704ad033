"""docker/, as far as it can be checked without an engine."""

import importlib.metadata
import json
import os
import re
import stat
import subprocess
import zipfile

import pytest
from cryptography import x509

from outcrop.documents.ocr.models import fetch_models
from tests.deploy import image
from tests.deploy.containers import compose, read_variables
from tests.deploy.manifests import COMPONENTS, build, of_kind, pods
from tests.support import ROOT

pytestmark = pytest.mark.slow


def test_the_build_context_gives_the_whole_wheel(images, tmp_path):
    with zipfile.ZipFile(images.wheel) as built, zipfile.ZipFile(image.build_wheel(ROOT, tmp_path)) as whole:
        assert built.namelist() == whole.namelist()


def test_only_the_export_image_has_torch_and_each_has_one_onnx_runtime():
    heavy = {"torch", "onnxruntime", "onnxruntime-gpu"}
    assert {name.partition(":")[0]: image.dependencies(image.requested(name)) & heavy for name in image.EXTRAS} == {
        "outcrop": {"onnxruntime"},
        "outcrop-gpu": {"onnxruntime-gpu"},
        "outcrop-export": {"onnxruntime", "torch"},
    }


def test_the_builds_last_step_puts_the_ocr_models_where_the_services_look(images):
    [step] = image.python_steps()
    python = images.programs(next(iter(image.EXTRAS))) / "python"
    subprocess.run([python, "-c", step], env=os.environ | {"OUTCROP_OCR_MODELS": str(fetch_models())}, check=True)
    [copied] = [line.split()[-1] for line in image.instructions("COPY") if line.startswith("--from=build")]
    assert image.VARIABLES["OUTCROP_OCR_MODELS"].startswith(copied + "/")


def test_the_manifests_name_this_versions_images_and_user(docker):
    services = json.loads(compose(docker, "compose.yaml", "compose.gpu.yaml").stdout)["services"].values()
    built = {own["image"]: own["build"].get("args", {}).get("EXTRAS", "cpu") for own in services if "build" in own}
    assert built == image.EXTRAS
    version = re.search(r'^version = "(.*)"', (ROOT / "pyproject.toml").read_text("utf-8"), re.MULTILINE)[1]
    assert {name.partition(":")[2] for name in built} == {version}

    running = [pod["spec"] for pod in pods(build("gpu")).values()]
    named = {container["image"] for pod in running for container in pod["containers"]}
    assert named == {own["image"] for own in services}
    assert image.instructions("USER") == list(
        {"{runAsUser}:{runAsGroup}".format(**p["securityContext"]) for p in running}
    )
    # qdrant-client works with servers one minor version away.
    [qdrant] = [name for name in named if name.startswith("qdrant/")]
    assert abs(int(qdrant.split(".")[1]) - int(importlib.metadata.version("qdrant-client").split(".")[1])) <= 1


def test_compose_confines_each_container_and_publishes_on_loopback(docker):
    done = compose(docker, "compose.yaml")
    assert (done.returncode, done.stderr) == (0, "")
    services = json.loads(done.stdout)["services"]
    assert all(own["read_only"] and own["cap_drop"] == ["ALL"] for own in services.values())
    published = {(name, port["host_ip"]) for name, own in services.items() for port in own.get("ports", [])}
    assert published == {("gateway", "127.0.0.1")}


def test_compose_does_not_start_without_secrets(docker):
    (docker / ".env").unlink()
    done = compose(docker, "compose.yaml")
    assert done.returncode and "run docker/make-secrets.sh" in done.stderr


def names(docker):
    certificate = x509.load_pem_x509_certificate((docker / "secrets/tls/tls.crt").read_bytes())
    certificate.verify_directly_issued_by(x509.load_pem_x509_certificate((docker / "secrets/tls/ca.crt").read_bytes()))
    return {
        str(name.value) for name in certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    }


def test_a_renewal_takes_new_names_and_keeps_the_keys_and_the_authority(docker):
    kept = {name: (docker / name).read_bytes() for name in (".env", "secrets/ca.key", "secrets/tls/ca.crt")}
    assert len(set(read_variables(docker / ".env").values())) == 4
    assert [stat.S_IMODE((docker / name).stat().st_mode) for name in (".env", "secrets")] == [0o600, 0o700]
    before, more = names(docker), ["figures.example.org", "192.0.2.7", "2001:db8::7"]
    subprocess.run([docker / "make-secrets.sh", *more], check=True, capture_output=True)
    assert names(docker) == before | set(more)
    assert kept == {name: (docker / name).read_bytes() for name in kept}


@pytest.mark.parametrize("name", ["figures.example.org:7420", "a,IP:192.0.2.7", "", "--help", "999.1.1.1"])
def test_a_wrong_name_leaves_the_certificate_as_it_was(docker, name):
    before = names(docker)
    assert subprocess.run([docker / "make-secrets.sh", name], capture_output=True).returncode
    assert names(docker) == before


def test_cert_manager_is_asked_for_the_same_names(docker):
    asked = of_kind(build("cpu", *COMPONENTS), "Certificate")["outcrop"]["spec"]
    assert (asked["secretName"], {*asked["dnsNames"], *asked["ipAddresses"]}) == ("outcrop-tls", names(docker))


def test_the_packages_need_no_library_that_the_base_image_lacks(images):
    """A wheel that wants libGL or libxcb would import here, and not in the image."""
    [packages] = images.programs(next(iter(image.EXTRAS))).parent.glob("lib/*/site-packages")
    files = [path for top in packages.iterdir() for path in (top, *top.resolve().rglob("*")) if ".so" in path.suffixes]
    files = [path for path in files if "intel_gpu_plugin" not in path.name]  # OpenVINO is only asked for the CPU
    listed = subprocess.run(["readelf", "--dynamic", *files], capture_output=True, text=True).stdout
    needed = set(re.findall(r"\(NEEDED\).*\[(.*)\]", listed)) - {path.name for path in files}
    in_base = re.compile(r"(ld-linux.*|lib(c|m|dl|rt|util|pthread|resolv|z|gcc_s|stdc\+\+))\.so")
    assert "libc.so.6" in needed and not {name for name in needed if not in_base.match(name)}
