"""k8s/ on a real API server, and what an API server does not check: that the objects fit each other."""

import importlib
import re

import pytest

from outcrop import settings
from outcrop.serving.environment import Environment
from tests.deploy.api_server import api_server
from tests.deploy.manifests import COMPONENTS, K8S, OVERLAYS, build, kustomize, may_connect, of_kind, pods, selects
from tests.support import ROOT

pytestmark = pytest.mark.slow

VARIANTS = [*([name] for name in OVERLAYS), *(["cpu", name] for name in COMPONENTS), ["gpu", *COMPONENTS]]


@pytest.fixture(scope="module", params=VARIANTS, ids="+".join)
def objects(request):
    return build(*request.param)


def stand_in(kind, group, version):
    """Lets the server take another project's kind. It does not know that kind's fields."""
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{kind.lower()}s.{group}"},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": f"{kind.lower()}s"},
            "versions": [{"name": version, "served": True, "storage": True, "schema": schema}],
        },
    }


@pytest.fixture(scope="module")
def dry_run(tmp_path_factory):
    with api_server(tmp_path_factory.mktemp("cluster")) as kubectl:
        kinds = [stand_in(kind, "cert-manager.io", "v1") for kind in ("Issuer", "Certificate")]
        kinds.append(stand_in("ScaledObject", "keda.sh", "v1alpha1"))
        default = {
            "apiVersion": "v1",
            "kind": "ServiceAccount",
            "metadata": {"name": "default", "namespace": "outcrop"},
        }
        needed = [*of_kind(build("cpu"), "Namespace", "ServiceAccount").values(), default, *kinds]
        kubectl("create", "--validate=false", objects=needed).check_returncode()
        kubectl("wait", "--for=condition=Established", objects=kinds).check_returncode()
        # Pod security refuses pods only, and a StatefulSet's template is not fully checked until it is one.
        yield lambda objects: kubectl(
            *["apply", "--server-side", "--dry-run=server", "--validate=strict", "--warnings-as-errors"],
            objects=[*objects, *pods(objects).values()],
        )


def test_the_api_server_accepts_it(dry_run, objects):
    done = dry_run(objects)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.count("(server dry run)") == len(objects) + len(pods(objects))


def main(workload):
    return workload["spec"]["template"]["spec"]["containers"][0]


FAULTS = {
    'violates PodSecurity "restricted': ("ingest", lambda w: main(w)["securityContext"].pop("capabilities")),
    "readynessProbe": ("search", lambda w: main(w).update(readynessProbe={})),
    'Not found: "absent"': ("gateway", lambda w: main(w)["volumeMounts"][0].update(name="absent")),
    "less than or equal to memory limit": ("redis", lambda w: main(w)["resources"]["requests"].update(memory="1Ti")),
    "does not match template": ("extraction", lambda w: w["spec"]["selector"]["matchLabels"].update(a="b")),
}


def test_the_api_server_finds_planted_faults(dry_run):
    workloads = of_kind(build("cpu"), "Deployment", "StatefulSet")
    for name, plant in FAULTS.values():
        plant(workloads[name])
    done = dry_run(list(workloads.values()))
    assert done.returncode == 1
    assert [fault for fault in FAULTS if fault not in done.stderr] == [], done.stderr


def test_the_manuals_kustomization_is_accepted(dry_run, tmp_path):
    (tmp_path / "k8s").symlink_to(K8S)
    (tmp_path / "mine").mkdir()
    example = re.search(r"```yaml\n(.*?)```", (ROOT / "docs/deployment.md").read_text("utf-8"), re.DOTALL)[1]
    (tmp_path / "mine/kustomization.yaml").write_text(example)
    objects = kustomize(tmp_path / "mine")
    assert dry_run(objects).stderr == ""
    images = {container["image"] for pod in pods(objects).values() for container in containers(pod)}
    assert not [image for image in images if image.startswith("outcrop")]


def containers(pod):
    return pod["spec"].get("initContainers", []) + pod["spec"]["containers"]


def test_every_container_is_confined_and_has_resources(objects):
    for pod in pods(objects).values():
        assert pod["spec"]["automountServiceAccountToken"] is False
        for container in containers(pod):
            assert container["securityContext"]["readOnlyRootFilesystem"]
            assert {"cpu", "memory"} <= container["resources"]["requests"].keys()
            assert "memory" in container["resources"]["limits"]


def test_no_secret_has_a_value_here(objects):
    assert not of_kind(objects, "Secret")
    given = [name for found in of_kind(objects, "ConfigMap").values() for name in found["data"]]
    for pod in pods(objects).values():
        given += [entry["name"] for c in containers(pod) for entry in c.get("env", []) if "value" in entry]
    secret = {name for name in given if name.endswith(("KEY", "PASSWORD", "AUTH"))}
    assert secret <= {"OUTCROP_TLS_KEY", "QDRANT__TLS__KEY"}  # which are paths


def test_selectors_and_references_find_their_objects(objects):
    running = pods(objects)

    def selected(selector):
        return [pod for pod in running.values() if selects(selector, pod["metadata"]["labels"])]

    for service in of_kind(objects, "Service").values():
        [pod] = selected({"matchLabels": service["spec"]["selector"]})
        served = {port["containerPort"] for port in pod["spec"]["containers"][0]["ports"]}
        assert {port["port"] for port in service["spec"]["ports"]} <= served
    for policy in of_kind(objects, "NetworkPolicy").values():
        assert selected(policy["spec"]["podSelector"])
    budgets = of_kind(objects, "PodDisruptionBudget")
    for name in settings.SERVICES:
        assert selected(budgets[name]["spec"]["selector"]) == [running[name]]
    scalers = [found["spec"] for found in objects if "scaleTargetRef" in found.get("spec", {})]
    assert sorted(scaler["scaleTargetRef"]["name"] for scaler in scalers) == ["extraction", "ingest"]
    for scaler in scalers:  # or each `apply` would undo the scaler's work
        assert "replicas" not in of_kind(objects, "Deployment")[scaler["scaleTargetRef"]["name"]]["spec"]


def test_keda_keeps_the_overlays_bound_on_gpus():
    scaler = of_kind(build("gpu", "keda"), "ScaledObject")["extraction"]["spec"]
    assert (
        scaler["maxReplicaCount"]
        == of_kind(build("gpu"), "HorizontalPodAutoscaler")["extraction"]["spec"]["maxReplicas"]
    )


def test_the_network_policies_leave_only_the_gateways_public_ports_open():
    objects = build("cpu", "keda")
    ports = [
        (name, port["containerPort"])
        for name, pod in pods(objects).items()
        for port in pod["spec"]["containers"][0].get("ports", [])
    ]

    def reached(caller):
        return {(name, port) for name, port in ports if may_connect(objects, caller, name, port)}

    public = {("gateway", 7420), ("gateway", 7480)}
    assert reached("internet") == reached("namespace/other") == reached("extraction") == reached("models") == public
    assert reached("namespace/keda") == public | {("gateway", 9090)}
    assert reached("namespace/monitoring") == public | {(name, 9090) for name in settings.SERVICES}
    inside = {name for name in pods(objects) if not may_connect(objects, name, "internet", 443)}
    assert inside == {"extraction", "redis", "qdrant"}


@pytest.mark.parametrize("name", settings.SERVICES)
def test_the_network_policies_allow_just_the_calls_that_the_code_makes(name, tmp_path):
    environment = Environment(tmp_path, {door: f"unix:{tmp_path / door}" for door in settings.DOORS}, 1)
    with environment.cleanup:
        environment.cleanup.callback(environment.close_channels)
        importlib.import_module(f"outcrop.{name}.service").create(environment)
        environment.stopping.set()
    objects, allowed = build("cpu"), set()
    for door in set(settings.DOORS) - {"gateway"}:
        target = "gateway" if door == "dispatch" else door
        if may_connect(objects, name, target, settings.DEFAULT_PORT + settings.DOORS.index(door)):
            allowed.add(door)
    assert allowed == environment.channels.keys()
