"""Reports on pods as a kubelet would, without running them, so that Kubernetes' real controllers can act on them."""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime, timedelta, timezone

from kubernetes import Json, Namespace


def name_of(pod: Json) -> str:
    return str(pod["metadata"]["name"])


def group_of(pod: Json) -> str:
    return name_of(pod).rpartition("-")[0]


def is_stopping(pod: Json) -> bool:
    return "deletionTimestamp" in pod["metadata"]


def is_ready(pod: Json) -> bool:
    conditions = pod["status"].get("conditions", [])
    return any(each["type"] == "Ready" and each["status"] == "True" for each in conditions)


class Kubelet:
    def __init__(self, namespace: Namespace) -> None:
        self._namespace = namespace
        self._time = datetime(2030, 1, 1, tzinfo=timezone.utc)
        self.probe: Callable[[Json], bool] = lambda _: True
        self.stopped: list[str] = []
        """The pods that were stopped while they were ready."""
        self.outages: list[str] = []
        """Those of them that left less than half of their group ready."""

    def pods(self) -> list[Json]:
        return list(self._namespace.api("GET", "pods")["items"])

    def sync(self) -> list[Json]:
        """Takes each pod one step further, and returns them as they were."""
        pods = self.pods()
        for pod in pods:
            try:
                self._step(pod, [each for each in pods if group_of(each) == group_of(pod)])
            except LookupError:
                continue
        return pods

    def _step(self, pod: Json, group: list[Json]) -> None:
        path = f"pods/{name_of(pod)}"
        if is_stopping(pod):
            if is_ready(pod):
                self.stopped.append(name_of(pod))
                if 2 * sum(is_ready(each) and not is_stopping(each) for each in group) < len(group):
                    self.outages.append(name_of(pod))
            self._namespace.api("DELETE", path, {"gracePeriodSeconds": 0})
        elif "nodeName" not in pod["spec"]:
            binding = {"metadata": {"name": name_of(pod)}, "target": {"name": "machine"}}
            self._namespace.api("POST", f"{path}/binding", binding)
        elif pod["status"]["phase"] == "Pending":
            state = {"running": {"startedAt": self._now()}}
            container = {"name": pod["spec"]["containers"][0]["name"], "state": state}
            # A pod is reported as unready before its container starts.
            earlier = self._readiness(ready=False, time=self._now(seconds=-1))
            self._report(pod, {"phase": "Running", "containerStatuses": [container], "conditions": [earlier]})
        elif is_ready(pod) != self.probe(pod):
            self._report(pod, {"conditions": [self._readiness(ready=not is_ready(pod), time=self._now(seconds=10))]})

    def _report(self, pod: Json, status: Json) -> None:
        self._namespace.api("PUT", f"pods/{name_of(pod)}/status", pod | {"status": pod["status"] | status})

    def _now(self, seconds: int = 1) -> str:
        self._time += timedelta(seconds=seconds)
        return self._time.strftime("%Y-%m-%dT%H:%M:%SZ")

    @staticmethod
    def _readiness(*, ready: bool, time: str) -> Json:
        return {"type": "Ready", "observedGeneration": 1, "status": str(ready), "lastTransitionTime": time}
