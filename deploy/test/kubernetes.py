"""A real kube-apiserver on loopback. It has no nodes, so a stage runs the pods."""

from __future__ import annotations

import base64
import http.client
import json
import os
import re
import secrets
import ssl
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from stage import FIRST_SPARE_PORT, Stage, run

Json = dict[str, Any]


class Kubernetes:
    def __init__(self, stage: Stage) -> None:
        self._folder = stage.folder
        etcd, peer = (f"http://127.0.0.1:{FIRST_SPARE_PORT + offset}" for offset in range(2))
        self._port = port = FIRST_SPARE_PORT + 2
        self._token = token = secrets.token_hex()
        key = stage.mount("kube", "accounts.key", run("openssl", "genrsa", "2048"))
        tokens = stage.mount("kube", "tokens.csv", f"{token},test,1,system:masters\n")
        etcd_options = {
            "data-dir": self._folder / "etcd",
            "listen-client-urls": etcd,
            "advertise-client-urls": etcd,
            "listen-peer-urls": peer,
            "initial-advertise-peer-urls": peer,
            "initial-cluster": f"default={peer}",
        }
        server_options = {
            "etcd-servers": etcd,
            "bind-address": "127.0.0.1",
            "advertise-address": "127.0.0.1",
            "secure-port": port,
            "endpoint-reconciler-type": "none",
            "cert-dir": key.parent,
            "token-auth-file": tokens,
            "authorization-mode": "RBAC",
            "service-cluster-ip-range": "10.96.0.0/24",
            "service-account-issuer": "test",
            "service-account-key-file": key,
            "service-account-signing-key-file": key,
        }
        for program, options in (("etcd", etcd_options), ("kube-apiserver", server_options)):
            stage.start(program, [program, *(f"--{name}={value}" for name, value in options.items())], {})
        self._certificate = key.parent / "apiserver.crt"
        cluster = {"server": f"https://127.0.0.1:{port}", "certificate-authority": str(self._certificate)}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "test", "user": {"token": token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
            "current-context": "test",
        }
        self._config = stage.mount("kube", "config", json.dumps(config))
        stage.wait_for(lambda: self.run("kubectl", "get", "--raw", "/readyz"))

    def start_controllers(self, stage: Stage) -> None:
        """Starts those that decide which pods exist and which may be evicted."""
        options = ["--controllers=statefulset,disruption", "--secure-port=0", "--leader-elect=false"]
        stage.start("controllers", ["kube-controller-manager", f"--kubeconfig={self._config}", *options], {})

    def authority(self) -> str:
        return self._certificate.read_text()

    def pod_environment(self) -> dict[str, str]:
        address = {"KUBERNETES_SERVICE_HOST": "127.0.0.1", "KUBERNETES_SERVICE_PORT": str(self._port)}
        return address | {"PATH": os.environ["PATH"]}

    def api(self, method: str, path: str, body: Json | None = None) -> Json:
        """A LookupError says that the object has changed or gone meanwhile."""
        trust = ssl.create_default_context(cafile=self._certificate)
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": "application/json"}
        with closing(http.client.HTTPSConnection("127.0.0.1", self._port, context=trust)) as connection:
            connection.request(method, path, json.dumps(body) if body else None, headers)
            response = connection.getresponse()
            answer: Json = json.load(response)
        if response.status in (http.client.NOT_FOUND, http.client.CONFLICT):
            raise LookupError(answer["message"])
        assert response.status < http.client.BAD_REQUEST, answer["message"]
        return answer

    def run(self, *command: str, stdin: str = "") -> str:
        """Runs helm or kubectl, which then know of no other cluster."""
        env = {"PATH": os.environ["PATH"], "HOME": str(self._folder), "KUBECONFIG": str(self._config)}
        return run(*command, env=env, stdin=stdin)

    def namespace(self, name: str) -> Namespace:
        self.run("kubectl", "create", "namespace", name)
        # A controller would make this.
        self.run("kubectl", "create", "serviceaccount", "default", "--namespace", name)
        self.run("kubectl", "label", "namespace", name, "pod-security.kubernetes.io/warn=restricted")
        return Namespace(self, name)


class Namespace:
    def __init__(self, kubernetes: Kubernetes, name: str) -> None:
        self._kubernetes = kubernetes
        self.name = name

    def run(self, program: str, *arguments: str, stdin: str = "") -> str:
        return self._kubernetes.run(program, "--namespace", self.name, *arguments, stdin=stdin)

    def api(self, method: str, path: str, body: Json | None = None) -> Json:
        return self._kubernetes.api(method, f"/api/v1/namespaces/{self.name}/{path}", body)

    def all(self, kind: str) -> dict[str, Json]:
        return {
            each["metadata"]["name"]: each for each in json.loads(self.run("kubectl", "get", kind, "-ojson"))["items"]
        }

    def secret(self, name: str) -> dict[str, str]:
        return {key: base64.b64decode(value).decode() for key, value in self.all("secrets")[name]["data"].items()}

    def admit(self, manifest: str) -> str:
        """The objects as the server would store them. A breach of the restricted Pod Security Standard is raised."""
        return self.run(
            "kubectl", "create", "--dry-run=server", "--warnings-as-errors", "-ojson", "-f-", stdin=manifest
        )

    def pods(self) -> Iterator[tuple[str, Json]]:
        """The host name and the spec of each pod that the StatefulSets ask for."""
        for name, each in self.all("statefulsets").items():
            for ordinal in range(each["spec"]["replicas"]):
                yield (
                    f"{name}-{ordinal}.{each['spec']['serviceName']}.{self.name}.svc",
                    each["spec"]["template"]["spec"],
                )

    def prepare(self, stage: Stage, host: str, pod: Json) -> tuple[list[str], dict[str, str]]:
        """Mounts the pod's Secrets and ConfigMaps, and gives its command line and environment, as a kubelet would."""
        container = pod["containers"][0]
        mounts = {mount["name"]: mount["mountPath"] for mount in container.get("volumeMounts", [])}
        for volume in pod.get("volumes", []):
            for key, content in self._files_of(volume).items():
                stage.mount(host, f"{mounts[volume['name']]}/{key}", content)
        env = {variable["name"]: self._value_of(variable, host) for variable in container["env"]}
        words = container.get("command", []) + container["args"]
        return [re.sub(r"\$\((\w+)\)", lambda name: env.get(name[1], name[0]), word) for word in words], env

    def _files_of(self, volume: Json) -> dict[str, str]:
        match volume:
            case {"secret": {"secretName": name}}:
                return self.secret(name)
            case {"configMap": {"name": name}}:
                return dict(self.all("configmaps")[name]["data"])
        return {}

    def _value_of(self, variable: Json, host: str) -> str:
        match variable:
            case {"value": str(value)}:
                return value
            case {"valueFrom": {"secretKeyRef": {"name": name, "key": key}}}:
                return self.secret(name)[key]
            case {"valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}:
                return host.partition(".")[0]
        raise AssertionError(f"Unknown kind of variable: {variable}")
