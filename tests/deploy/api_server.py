"""A real kube-apiserver with its etcd, on loopback. It has no nodes, so no pod runs."""

import contextlib
import json
import os
import secrets
import subprocess
import time

import trustme

from tests.programs import free_port, program
from tests.support import eventually


@contextlib.contextmanager
def api_server(folder):
    """Yields `kubectl(*arguments, objects=None)`, which knows no other cluster."""
    authority, token, port = trustme.CA(), secrets.token_hex(), free_port()
    certificate = authority.issue_cert("127.0.0.1")
    certificate.cert_chain_pems[0].write_to_path(folder / "tls.crt")
    certificate.private_key_pem.write_to_path(folder / "tls.key")
    authority.cert_pem.write_to_path(folder / "ca.crt")
    (folder / "tokens.csv").write_text(f"{token},test,1,system:masters\n")
    cluster = {"server": f"https://127.0.0.1:{port}", "certificate-authority": str(folder / "ca.crt")}
    configuration = {
        "clusters": [{"name": "test", "cluster": cluster}],
        "users": [{"name": "test", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "current-context": "test",
    }
    (folder / "kubeconfig").write_text(json.dumps(configuration))
    variables = {"PATH": os.environ["PATH"], "HOME": str(folder), "KUBECONFIG": str(folder / "kubeconfig")}

    def kubectl(*arguments, objects=None):
        given = objects and "\n".join(map(json.dumps, objects))
        command = [program("kubectl", "kubernetes-client"), *arguments, *(["--filename=-"] if objects else [])]
        return subprocess.run(command, input=given, env=variables, capture_output=True, text=True, timeout=120)

    clients, peers = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
    etcd = f"""--data-dir=etcd --unsafe-no-fsync --listen-client-urls={clients} --advertise-client-urls={clients}
        --listen-peer-urls={peers} --initial-advertise-peer-urls={peers} --initial-cluster=default={peers}"""
    api = f"""--etcd-servers={clients} --bind-address=127.0.0.1 --advertise-address=127.0.0.1 --secure-port={port}
        --endpoint-reconciler-type=none --service-cluster-ip-range=10.0.0.0/24 --cert-dir=.
        --tls-cert-file=tls.crt --tls-private-key-file=tls.key --token-auth-file=tokens.csv --authorization-mode=RBAC
        --service-account-issuer=test --service-account-key-file=tls.key --service-account-signing-key-file=tls.key"""
    commands = [program("etcd"), *etcd.split()], [program("kube-apiserver", "kubernetes-server"), *api.split()]
    with contextlib.ExitStack() as stack, (folder / "log").open("w") as log:
        processes = []
        for command in commands:
            processes.append(stack.enter_context(subprocess.Popen(command, cwd=folder, env=variables, stderr=log)))
            stack.callback(processes[-1].kill)

        def ready():
            assert all(process.poll() is None for process in processes), (folder / "log").read_text()[-2000:]
            return kubectl("get", "--raw=/readyz").returncode == 0

        eventually(lambda: ready() or time.sleep(0.5))
        yield kubectl
