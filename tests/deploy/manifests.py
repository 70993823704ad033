"""The objects that kustomize makes of k8s/, and what they mean."""

import functools
import os
import subprocess
import tempfile
from pathlib import Path

import yaml

from tests.programs import program
from tests.support import ROOT

K8S = ROOT / "k8s"
OVERLAYS = sorted(path.name for path in (K8S / "overlays").iterdir())
COMPONENTS = sorted(path.name for path in (K8S / "components").iterdir())


def build(overlay, *components):
    """As a user's own kustomization would put them together."""
    with tempfile.TemporaryDirectory() as folder:
        near = os.path.relpath(K8S, Path(folder).resolve())
        own = {
            "resources": [f"{near}/overlays/{overlay}"],
            "components": [f"{near}/components/{name}" for name in components],
        }
        Path(folder, "kustomization.yaml").write_text(yaml.safe_dump(own))
        return kustomize(folder)


def kustomize(folder):
    done = subprocess.run([program("kustomize"), "build", folder], capture_output=True, text=True)
    assert done.returncode == 0 and not done.stderr, done.stderr
    return list(yaml.load_all(done.stdout, getattr(yaml, "CSafeLoader", yaml.SafeLoader)))


def of_kind(objects, *kinds):
    return {found["metadata"]["name"]: found for found in objects if found["kind"] in kinds}


def pods(objects):
    """A pod of each workload, as its controller would create it."""
    made = {}
    for name, workload in of_kind(objects, "Deployment", "StatefulSet", "Job").items():
        template = workload["spec"]["template"]
        claims = [claim["metadata"]["name"] for claim in workload["spec"].get("volumeClaimTemplates", [])]
        volumes = [{"name": claim, "persistentVolumeClaim": {"claimName": f"{claim}-{name}-0"}} for claim in claims]
        made[name] = {
            "apiVersion": "v1",
            "kind": "Pod",
            "metadata": template["metadata"] | {"name": name, "namespace": workload["metadata"]["namespace"]},
            "spec": template["spec"] | {"volumes": template["spec"]["volumes"] + volumes},
        }
    return made


def selects(selector, labels):
    assert all(term["operator"] == "In" for term in selector.get("matchExpressions", []))
    return selector.get("matchLabels", {}).items() <= labels.items() and all(
        labels.get(term["key"]) in term["values"] for term in selector.get("matchExpressions", [])
    )


def may_connect(objects, caller, target, port):
    """What the network policies allow. Each end is a pod's name, `namespace/NAME` or `internet`."""
    labels = {name: pod["metadata"]["labels"] for name, pod in pods(objects).items()}
    policies = [policy["spec"] for policy in of_kind(objects, "NetworkPolicy").values()]

    def covers(peer, end):
        [(kind, selector)] = peer.items()
        if kind == "podSelector":
            return end in labels and selects(selector, labels[end])
        return selects(selector, {"kubernetes.io/metadata.name": end.partition("namespace/")[2]})

    def passes(end, direction, side, other):
        own = [policy for policy in policies if end in labels and selects(policy["podSelector"], labels[end])]
        own = [policy for policy in own if direction.title() in policy.get("policyTypes", ["Ingress"])]
        return not own or any(
            port in [open_port["port"] for open_port in rule.get("ports", [{"port": port}])]
            and (side not in rule or any(map(functools.partial(covers, end=other), rule[side])))
            for policy in own
            for rule in policy.get(direction, [])
        )

    return passes(caller, "egress", "to", target) and passes(target, "ingress", "from", caller)
