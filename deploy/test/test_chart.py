from __future__ import annotations

import json
import re
from functools import partial

from kubernetes import Json, Kubernetes, Namespace
from stage import ROOT, run
from staged import StagedTest

CHART = str(ROOT / "helm" / "shardgate")
EVERYTHING = str(ROOT / "deploy" / "test" / "everything.yaml")
CLICKHOUSE = f"--values={ROOT / 'deploy' / 'test' / 'clickhouse.yaml'}"
SERVICE = "shardgate.test.svc"
FIRST_HOST, SECOND_HOST = (f"shardgate-gateway-{n}.shardgate-gateways.test.svc" for n in range(2))
FIRST, SECOND = (f"https://{host}:8123" for host in (FIRST_HOST, SECOND_HOST))


class ChartTest(StagedTest):
    namespace: Namespace

    def setUp(self) -> None:
        super().setUp()
        self.namespace = Kubernetes(self.stage).namespace("test")

    def test_installs_and_grows_to_four_shards_with_the_same_secrets(self) -> None:
        self.namespace.admit(self.helm("template"))
        self.helm("install")
        secret = self.namespace.secret("shardgate")

        self.helm("upgrade", "--set=cluster.shards=4")

        sets = self.namespace.all("statefulsets")
        names = ["gateway", "shard1", "shard2", "shard3", "shard4", "zookeeper"]
        self.assertEqual(sorted(sets), [f"shardgate-{name}" for name in names])
        self.assertEqual(sorted(self.namespace.all("poddisruptionbudgets")), sorted(sets))
        args = sets["shardgate-gateway"]["spec"]["template"]["spec"]["containers"][0]["args"]
        self.assertIn("--shardgate.cluster.shard-weights=1,1,1,1", args)
        self.assertIn("--shardgate.cluster.revision=4", args)
        self.assertEqual(self.namespace.secret("shardgate"), secret)
        self.assertEqual(self.namespace.all("cronjobs"), {})
        self.assertEqual(self.open_ports(), ({"http": 8123, "tcp": 9000}, {"http": 2, "tcp": 1}))

        for mistake, reason in {
            "cluster.shards=3": "a shard cannot be removed",
            "cluster.shards=4,cluster.weights={1,2}": "2 weights for 4 shards",
            "cluster.shard=4": "'shard' not allowed",
            "cluster.shards=4,gateway.service.port=9000": "Set gateway.service.tcpPort",
            "cluster.shards=4,zookeeper.enabled=false": "Nodes need ZooKeeper",
            "cluster.shards=4,zookeeper.caSecret=ca": "is for an outside ensemble",
            "cluster.shards=4,zookeeper.clientSecret=own": "needs zookeeper.caSecret",
            "cluster.shards=4,clickhouse.cluster=main": "clickhouse.urls is empty",
            "cluster.shards=4,backup.databases={../up}": "does not match pattern",
            "clickhouse.urls={http://clickhouse:8123}": "cannot change between nodes and ClickHouse",
        }.items():
            with self.assertRaisesRegex(AssertionError, reason):
                self.helm("upgrade", f"--set={mistake}")

        self.helm("upgrade", "--set=cluster.shards=4,zookeeper.connect=outside:2181,gateway.service.tcpPort=0")
        self.assertEqual(self.open_ports(), ({"http": 8123}, {"http": 2}))
        self.assertNotIn("shardgate-zookeeper", self.namespace.all("statefulsets"))

        tls = "zookeeper.connect=outside:2281,zookeeper.caSecret=ca,zookeeper.clientSecret=own"
        self.helm("upgrade", f"--set=cluster.shards=4,{tls}")
        for host, pod in self.namespace.pods():
            self.assertIn("--shardgate.zookeeper.bundle=zookeeper", pod["containers"][0]["args"], host)

        self.helm("upgrade", "--set=cluster.shards=4,backup.databases={analytics}")
        self.assertIn("shardgate-backup", self.namespace.all("cronjobs"))
        self.helm("upgrade", "--set=cluster.shards=4")
        self.assertEqual(self.namespace.all("cronjobs"), {})
        self.assertIn("shardgate-backup", self.namespace.all("persistentvolumeclaims"))

    def test_its_pods_carry_an_insert_over_tls_retire_a_gateway_and_back_up(self) -> None:
        self.create_certificate()
        self.helm("install", f"--values={EVERYTHING}")
        self.start_pods()

        (test_pod,) = self.hooks_of("upgrade")
        self.assertIn("Stored: 1000", self.run_script(test_pod["spec"]))

        self.sql(
            SECOND,
            "CREATE TABLE ids_local (id UInt64) ENGINE = ReplicatedMergeTree ORDER BY id;"
            " CREATE TABLE ids AS ids_local ENGINE = Distributed(my_cluster, default, ids_local, id);"
            " ALTER TABLE ids ADD COLUMN note String; SYSTEM STOP DISTRIBUTED SENDS",
        )
        login = ("producer", self.namespace.secret("shardgate")["producer-password"])
        self.stage.native(SECOND_HOST, "INSERT INTO ids VALUES (1, 'queued')", *login, self.stage.folder / "tls.crt")
        (job,) = (hook for hook in self.hooks_of("upgrade", "--set=gateway.replicas=1") if hook["kind"] == "Job")
        with self.assertRaisesRegex(AssertionError, "1 parked"):
            self.run_script(job["spec"]["template"]["spec"])
        self.sql(FIRST, "ALTER TABLE ids_local ADD COLUMN note String; SELECT 1")
        self.run_script(job["spec"]["template"]["spec"])

        self.assertEqual(self.sql(FIRST, "SELECT note FROM ids"), "queued\n")
        with self.assertRaisesRegex(AssertionError, "retired"):
            self.sql(SECOND, "INSERT INTO ids VALUES (2, 'late')", user="producer")
        self.assertIn('topic="clicks"', self.curl(f"{FIRST}/actuator/prometheus", user="prometheus"))

        pod = self.namespace.all("cronjobs")["shardgate-backup"]["spec"]["jobTemplate"]["spec"]["template"]["spec"]
        for folder, copied in (("1", "[1-9]"), ("2", "[1-9]"), ("1", "0")):
            summary = self.stage.run_cli("backup", *self.namespace.prepare(self.stage, "backup", pod))
            self.assertRegex(summary, rf"Backed up default to \S+/default/{folder}: 1 row .* Copied {copied} new")

    def test_one_gateway_runs_alone_in_front_of_clickhouse_and_several_get_zookeeper(self) -> None:
        passwords = ("--from-literal=password=delivering", "--from-literal=root=ruling")
        self.namespace.run("kubectl", "create", "secret", "generic", "clickhouse", *passwords)
        tls = "--set=clickhouse.urls={https://clickhouse:8443},clickhouse.caSecret=ca"
        several = self.helm("template", CLICKHOUSE, tls, "--set=gateway.replicas=2")
        self.namespace.admit(several)
        self.assertIn("--shardgate.zookeeper.connect=shardgate-zookeeper-0", several)
        self.assertIn("--shardgate.clickhouse.ssl-bundle=clickhouse", several)

        hooks = json.loads(self.helm("install", CLICKHOUSE, "-ojson"))["hooks"]
        ((host, pod),) = self.namespace.pods()
        self.stage.name_hosts([host])
        account = ROOT / "deploy" / "compose" / "clickhouse-users.xml"
        self.stage.start_clickhouse({"root": "ruling"}, account, {"DELIVERY_PASSWORD": "delivering"})
        self.stage.start_app(host, "gateway", *self.namespace.prepare(self.stage, host, pod))

        for mistake, reason in {
            "gateway.replicas=2": "The running gateway has no ZooKeeper",
            "gateway.replicas=2,zookeeper.enabled=false": "Several gateways need ZooKeeper",
            "cluster.weights={1,2,3}": "system.clusters defines the shards",
            "clickhouse.caSecret=ca": "Use https://",
            "backup.databases={analytics}": "ClickHouse's own BACKUP",
            "clickhouse.logins.ann.forward=true": "ann, who is not among security.users",
        }.items():
            with self.assertRaisesRegex(AssertionError, reason):
                self.helm("upgrade", CLICKHOUSE, f"--set={mistake}")

        (test_pod,) = (json.loads(self.namespace.admit(hook["manifest"])) for hook in hooks)
        self.stage.wait_for(lambda: self.run_script(test_pod["spec"]))
        password = self.namespace.secret("shardgate")["admin-password"]
        answer = self.stage.curl(f"http://{host}:8123", "--user", f"admin:{password}", "--data", "SELECT currentUser()")
        self.assertEqual(answer, "root\n")
        self.assertEqual(self.stage.native(host, "SELECT currentUser()", "admin", password), "root\n")

        web = '{"roles": ["insert"], "tables": ["web.*"], "quota": {"rowsPerSecond": 1000000}}'
        self.helm("upgrade", CLICKHOUSE, f"--set-json=security.users.web={web}")
        self.assertEqual(list(self.namespace.pods()), [(host, pod)])
        self.namespace.prepare(self.stage, host, pod)
        as_web = ("--user", f"web:{self.namespace.secret('shardgate')['web-password']}")
        self.stage.wait_for(lambda: self.stage.curl(f"http://{host}:8123/api/v1/tables", *as_web))
        with self.assertRaisesRegex(AssertionError, "needs a grant on shop.orders"):
            self.stage.curl(f"http://{host}:8123", *as_web, "--data", "INSERT INTO shop.orders VALUES (1)")

        for step in ("zookeeper.enabled=true", "gateway.replicas=2"):
            self.helm("upgrade", CLICKHOUSE, f"--set={step}")
        self.helm("upgrade", CLICKHOUSE, "--no-hooks")
        self.assertEqual(sorted(self.namespace.all("statefulsets")), ["shardgate-gateway", "shardgate-zookeeper"])

    def helm(self, action: str, *options: str) -> str:
        return self.namespace.run("helm", action, "shardgate", CHART, *options)

    def open_ports(self) -> tuple[dict[str, int], dict[str, int]]:
        """The Service's ports, and how many kinds of peer the gateways' network policy admits to each."""
        ports = self.namespace.all("services")["shardgate"]["spec"]["ports"]
        rules = self.namespace.all("networkpolicies")["shardgate-gateway"]["spec"]["ingress"]
        admitted = {port["port"]: len(rule["from"]) for rule in rules for port in rule.get("ports", [])}
        return {port["targetPort"]: port["port"] for port in ports}, admitted

    def hooks_of(self, action: str, *options: str) -> list[Json]:
        release = json.loads(self.helm(action, f"--values={EVERYTHING}", "--dry-run=server", "-ojson", *options))
        return [json.loads(self.namespace.admit(hook["manifest"])) for hook in release["hooks"]]

    def create_certificate(self) -> None:
        key, certificate = self.stage.folder / "tls.key", self.stage.folder / "tls.crt"
        names = f"subjectAltName=DNS:{SERVICE},DNS:*.shardgate-nodes.test.svc,DNS:*.shardgate-gateways.test.svc"
        request = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test", "-addext", names]
        run("openssl", *request, "-keyout", key, "-out", certificate)
        files = [f"--from-file={file}" for file in (key, certificate, f"ca.crt={certificate}")]
        self.namespace.run("kubectl", "create", "secret", "generic", "tls", *files)

    def start_pods(self) -> None:
        pods = dict(self.namespace.pods())
        self.stage.name_hosts(list(pods), {SERVICE: FIRST_HOST})
        probes = []
        for host, pod in pods.items():
            container = pod["containers"][0]
            if container["name"] == "zookeeper":
                config = self.namespace.all("configmaps")["shardgate-zookeeper"]["data"]["zoo.cfg"]
                self.stage.start_zookeeper(host, config, int(re.findall(rf"server\.(\d+)={host}", config)[0]))
            else:
                self.stage.start_app(host, container["name"], *self.namespace.prepare(self.stage, host, pod))
                for probe in (container[f"{kind}Probe"]["httpGet"] for kind in ("startup", "liveness", "readiness")):
                    probes.append(f"{probe['scheme']}://{host}:8123{probe['path']}")
        for url in probes:
            self.stage.wait_for(partial(self.stage.curl, url, "--cacert", str(self.stage.folder / "tls.crt")))

    def run_script(self, pod: Json) -> str:
        return self.stage.run_with_names("script", *self.namespace.prepare(self.stage, "script", pod))

    def sql(self, gateway: str, statements: str, user: str = "admin") -> str:
        return self.curl(gateway, "--data-binary", statements, user=user)

    def curl(self, url: str, *options: str, user: str) -> str:
        credentials = f"{user}:{self.namespace.secret('shardgate')[f'{user}-password']}"
        return self.stage.curl(url, "--cacert", str(self.stage.folder / "tls.crt"), "--user", credentials, *options)
