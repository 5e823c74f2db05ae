from __future__ import annotations

import json
import os
from functools import partial
from pathlib import Path
from typing import Any

import monitoring
from stage import ROOT, run
from staged import StagedTest

ZOOKEEPER = "dataDir=/data\nclientPort=2181\nadmin.enableServer=false"
GATEWAY = "http://gateway:8123"
CLICKHOUSE_GATEWAY = "http://clickhouse-gateway:8123"
ADMIN = ("--user", "admin:shardgate")


def services_of(*options: str, **env: str) -> dict[str, Any]:
    command = ["docker-compose", "--file", str(ROOT / "docker-compose.yml"), "--env-file", os.devnull, *options]
    config = run(*command, "config", "--format=json", env={"PATH": os.environ["PATH"], **env})
    return dict(json.loads(config)["services"])


class ComposeTest(StagedTest):
    def setUp(self) -> None:
        super().setUp()
        self.services = services_of("--profile=*")
        self.apps = {name: service for name, service in self.services.items() if "build" in service}

    def test_ports_are_published_on_loopback_and_mounted_files_exist(self) -> None:
        ports = [port for service in self.services.values() for port in service.get("ports", [])]
        self.assertEqual({port["host_ip"] for port in ports}, {"127.0.0.1"})
        self.assertEqual(sorted(port["published"] for port in ports if port["target"] == 9000), ["9000", "9001"])
        for service in self.services.values():
            for volume in service["volumes"]:
                self.assertTrue(volume["type"] == "volume" or os.path.isfile(volume["source"]), volume)

    def test_clickhouse_and_its_gateway_run_only_when_asked_for_and_need_no_other_service(self) -> None:
        self.assertEqual([name for name in services_of() if "clickhouse" in name], [])
        self.assertEqual(list(self.services["clickhouse-gateway"]["depends_on"]), ["clickhouse"])
        self.assertNotIn("depends_on", self.services["clickhouse"])

        mounts = services_of("--profile=*", SHARDGATE_SCRAPE="clickhouse")["prometheus"]["volumes"]
        (targets,) = (Path(mount["source"]) for mount in mounts if mount["target"].endswith("/targets.yml"))
        self.assertEqual(targets.read_text(), '- targets: ["clickhouse-gateway:8123"]\n')

    def test_its_services_carry_an_insert_and_export_every_metric_that_is_watched(self) -> None:
        self.start_services()

        with self.assertRaisesRegex(AssertionError, "Code: 516"):
            self.stage.curl(GATEWAY, "--data", "SELECT 1")
        script = ["sh", str(ROOT / "helm/shardgate/files/insert-twice.sh"), GATEWAY]
        self.assertIn("Stored: 1000", self.stage.run_with_names("test", script, {"ADMIN_PASSWORD": "shardgate"}))

        for statement in (
            "CREATE TABLE ids (id UInt64) ENGINE = MergeTree ORDER BY id"
            " SETTINGS non_replicated_deduplication_window = 1000",
            "INSERT INTO ids VALUES (1), (2)",
            "INSERT INTO ids VALUES (1), (2)",
            "SYSTEM FLUSH DISTRIBUTED ids",
        ):
            self.stage.curl(CLICKHOUSE_GATEWAY, *ADMIN, "--data", statement)
        self.assertEqual(self.stage.curl(CLICKHOUSE_GATEWAY, *ADMIN, "--data", "SELECT count() FROM ids"), "2\n")
        answer = self.stage.native("clickhouse-gateway", "SELECT currentUser(), count() FROM ids", "admin", "shardgate")
        self.assertEqual(answer, "admin\t2\n")

        # Most gauges exist only while there is a table with rows, and two only with a mutation or a paused TTL.
        statements = (
            "CREATE TABLE ids_local (id UInt64) ENGINE = ReplicatedMergeTree ORDER BY id;"
            " CREATE TABLE ids AS ids_local ENGINE = Distributed(my_cluster, default, ids_local, id);"
            " INSERT INTO ids VALUES (1);"
            " CREATE TABLE stuck (n UInt8, day Date) ENGINE = ReplicatedMergeTree ORDER BY day"
            " TTL day + INTERVAL 1 DAY; SYSTEM STOP TTL MERGES stuck; INSERT INTO stuck VALUES (0, '2100-01-01');"
            " ALTER TABLE stuck UPDATE n = intDiv(1, n) WHERE 1 SETTINGS mutations_sync = 0"
        )
        self.stage.curl(GATEWAY, *ADMIN, "--data", statements)
        for name in ("gateway", "s1r1"):
            self.assertEqual(self.stage.native(name, "EXISTS TABLE ids", "admin", "shardgate"), "1\n")
        self.stage.wait_for(lambda: self.assertEqual(monitoring.watched_metrics() - self.scraped_metrics(), set()))

        with self.assertRaisesRegex(AssertionError, "400"):
            self.stage.curl(GATEWAY, "--request-target", "/?password=in-a-malformed-url&query=SELECT\x7f")
        secret = self.apps["gateway"]["environment"]["SHARDGATE_SECURITY_CLUSTERSECRET"]
        for name in self.apps:
            self.assertNotRegex(self.stage.log(name), f"in-a-malformed-url|{secret}")

    def start_services(self) -> None:
        self.stage.name_hosts(["zookeeper", *self.apps])
        self.stage.start_zookeeper("zookeeper", ZOOKEEPER, 1)
        env, mounts = self.services["clickhouse"]["environment"], self.services["clickhouse"]["volumes"]
        (users,) = (Path(mount["source"]) for mount in mounts if "/users.d/" in mount["target"])
        self.stage.start_clickhouse({env["CLICKHOUSE_USER"]: env["CLICKHOUSE_PASSWORD"]}, users, env)
        for name, service in self.apps.items():
            self.stage.start_app(name, service["build"]["target"], service["command"], service["environment"])
        for name, service in self.apps.items():
            check = [word.replace("localhost", name) for word in service["healthcheck"]["test"][1:]]
            self.stage.wait_for(partial(self.stage.run_with_names, name, check, {}))

    def scraped_metrics(self) -> set[str]:
        login = ("--user", "prometheus:prometheus")
        scrapes = (self.stage.curl(f"http://{name}:8123/actuator/prometheus", *login) for name in self.apps)
        return {name for scrape in scrapes for name in monitoring.metrics_of_scrape(scrape)}
