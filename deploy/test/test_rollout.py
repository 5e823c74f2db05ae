"""Upgrades and drains, under Kubernetes' own controllers of StatefulSets and disruption budgets."""

from __future__ import annotations

import json
import subprocess
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from kubelet import Kubelet, group_of, is_ready, name_of
from kubernetes import Json, Kubernetes
from stage import ROOT, run
from staged import StagedTest

CHART = str(ROOT / "helm" / "shardgate")
RELEASE = "f69f9b3"
PODS = 7


def is_first(pod: Json) -> bool:
    return name_of(pod).endswith("-0")


def has_image(pod: Json, tag: str) -> bool:
    return str(pod["spec"]["containers"][0]["image"]).endswith(f":{tag}")


class RolloutTest(StagedTest):
    def setUp(self) -> None:
        super().setUp()
        self.kubernetes = Kubernetes(self.stage)
        self.kubernetes.start_controllers(self.stage)
        self.namespace = self.kubernetes.namespace("test")
        self.kubelet = Kubelet(self.namespace)

    def test_an_upgrade_from_the_released_chart_stops_no_pod_that_its_group_needs(self) -> None:
        run("git", "-C", ROOT, "archive", f"--output={self.stage.folder}/released.tar", RELEASE, "helm")
        run("tar", "-xf", self.stage.folder / "released.tar", "-C", self.stage.folder)
        self.kubelet.probe = lambda pod: not is_first(pod)
        self.helm("install", "old", chart=str(self.stage.folder / "helm" / "shardgate"))
        self.wait_until(lambda pods: sum(map(is_ready, pods)) == PODS - 3)

        with ThreadPoolExecutor() as background:
            upgrade = background.submit(self.helm, "upgrade", "new", "--timeout=2m")
            self.run_hook()
            upgrade.result()
        job = self.start_job()
        self.wait_until(lambda _: self.last_round().count("-0 is current, and not ready") == 3)

        self.assertEqual(self.last_round().count("stays until"), PODS - 3)
        with self.assertRaisesRegex(AssertionError, "disruption budget"):
            self.namespace.api("POST", "pods/shardgate-shard1-1/eviction", {"metadata": {"name": "shardgate-shard1-1"}})
        with self.assertRaisesRegex(AssertionError, "shardgate-shard1-0 is not ready"):
            self.helm("upgrade", "new", "--set=cluster.replicas=1")
        self.assertEqual(self.kubelet.stopped, [])

        self.kubelet.probe = lambda _: True
        self.await_rollout(job, "new")

        self.namespace.run("helm", "rollback", "shardgate", "1")
        self.wait_until(lambda pods: sum(is_ready(pod) and has_image(pod, "old") for pod in pods) == PODS)

    def test_starts_from_cold_and_outlives_a_bad_upgrade(self) -> None:
        def works_with_its_peers(pod: Json) -> bool:
            group = [each for each in self.kubelet.pods() if group_of(each) == group_of(pod)]
            return not has_image(pod, "bad") and (is_ready(pod) or len(group) > 1)

        self.kubelet.probe = works_with_its_peers
        self.helm("install", "bad")
        self.wait_until(lambda pods: sum(pod["status"]["phase"] == "Running" for pod in pods) == PODS)
        self.helm("upgrade", "good")
        self.await_rollout(self.start_job(), "good")

        self.helm("upgrade", "bad")
        job = self.start_job()
        self.wait_until(lambda _: self.last_round().count("is current, and not ready") == 3)
        job.kill()
        job.wait()

        # The last good replica misses a probe, just when the next upgrade begins.
        last_good = "shardgate-shard1-0"
        self.kubelet.probe = lambda pod: name_of(pod) != last_good and not has_image(pod, "bad")
        self.wait_until(lambda pods: not any(is_ready(pod) for pod in pods if name_of(pod) == last_good))
        self.helm("upgrade", "better")
        job = self.start_job()
        self.wait_until(lambda _: "shardgate-shard1-1 has not been ready" in self.stage.log("rollout"))
        self.assertIn(f"{last_good} is outdated, and stays", self.stage.log("rollout"))
        self.kubelet.probe = works_with_its_peers
        self.await_rollout(job, "better")
        self.helm("upgrade", "better", "--set=cluster.replicas=1")

    def helm(self, action: str, tag: str, *options: str, chart: str = CHART) -> None:
        values = f"--set=cluster.shards=1,image.tag={tag},zookeeper.image=zookeeper:{tag}"
        self.namespace.run("helm", action, "shardgate", chart, values, *options)

    def start_job(self) -> subprocess.Popen[bytes]:
        """Runs the release's Job with the rights of its service account."""
        (job,) = self.namespace.all("jobs").values()
        pod = job["spec"]["template"]["spec"]
        container = pod["containers"][0]
        (mount,) = container["volumeMounts"]
        token = self.namespace.run("kubectl", "create", "token", pod["serviceAccountName"])
        for name, content in {"token": token, "namespace": "test", "ca.crt": self.kubernetes.authority()}.items():
            self.stage.mount("rollout", f"{mount['mountPath']}/{name}", content)
        command = [self.stage.relocate("rollout", word) for word in container["command"] + container["args"]]
        with (self.stage.folder / "rollout.log").open("wb") as log:
            process = subprocess.Popen(command, env=self.kubernetes.pod_environment(), stdout=log, stderr=log)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def run_hook(self) -> None:
        """Runs the Job that Helm waits for, and reports its end as its controller would."""
        self.wait_until(lambda _: bool(self.namespace.all("jobs")))
        self.assertEqual(self.start_job().wait(), 0, self.stage.log("rollout"))
        (name,) = self.namespace.all("jobs")
        time = "2030-01-01T00:00:00Z"
        conditions = [{"type": kind, "status": "True"} for kind in ("SuccessCriteriaMet", "Complete")]
        status = {"startTime": time, "completionTime": time, "succeeded": 1, "conditions": conditions}
        patch = json.dumps({"status": status})
        self.namespace.run("kubectl", "patch", "job", name, "--subresource=status", "--type=merge", f"--patch={patch}")

    def last_round(self) -> str:
        """What the Job has said since its latest time stamp."""
        return self.stage.log("rollout").rpartition("Z\n")[2]

    def await_rollout(self, job: subprocess.Popen[bytes], tag: str) -> None:
        self.wait_until(lambda _: job.poll() is not None)
        self.assertEqual(job.returncode, 0, self.stage.log("rollout"))
        self.assertEqual([is_ready(pod) and has_image(pod, tag) for pod in self.kubelet.pods()], [True] * PODS)

    def wait_until(self, condition: Callable[[list[Json]], bool]) -> None:
        self.stage.wait_for(lambda: self.assertTrue(condition(self.kubelet.sync()) or self.kubelet.outages))
        self.assertEqual(self.kubelet.outages, [])
