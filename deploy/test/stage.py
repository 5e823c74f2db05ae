"""Runs what containers would, as processes. Each gets a named loopback address, and a folder as its root."""

from __future__ import annotations

import json
import os
import re
import shlex
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FIRST_PORT = int(os.environ.get("SHARDGATE_PORT", "18300"))
PORTS = {usual: FIRST_PORT + number for number, usual in enumerate(("8123", "9000", "2181", "2888", "3888"))}
FIRST_SPARE_PORT = FIRST_PORT + len(PORTS)
MODULES = {"gateway": "gateway-app", "node": "shard-node-app"}
ZOOKEEPER_JAR = "/usr/share/java/zookeeper.jar"
CLICKHOUSE = "clickhouse"
PATIENCE_S = 300
CLICKHOUSE_STARTS = 3
CLICKHOUSE_SETTLED_S = 3


def run(*command: str | Path, env: Mapping[str, str] | None = None, stdin: str = "") -> str:
    """The command's output. Its failure is raised, with what it printed."""
    done = subprocess.run(command, env=env, input=stdin, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise AssertionError(f"{Path(command[0]).name} failed: {done.stdout}{done.stderr}")
    return done.stdout


class Stage:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._addresses: dict[str, str] = {}
        self._processes: dict[str, subprocess.Popen[bytes]] = {}

    def name_hosts(self, hosts: Sequence[str], services: Mapping[str, str] | None = None) -> None:
        """These are all the names that the JVMs can resolve. A service's name leads to the host that it is given."""
        self._addresses = {host: f"127.0.0.{number}" for number, host in enumerate(hosts, start=2)}
        self._addresses[CLICKHOUSE] = "127.0.0.1"  # Its library listens nowhere else.
        self._addresses |= {service: self._addresses[host] for service, host in (services or {}).items()}
        lines = [f"{address} {host}" for host, address in self._addresses.items()]
        (self.folder / "hosts").write_text("\n".join([f"127.0.0.1 localhost {socket.gethostname()}", *lines]))
        resolves = [f"resolve = {host}:{FIRST_PORT}:{address}" for host, address in self._addresses.items()]
        (self.folder / ".curlrc").write_text("\n".join(["noproxy = *", *resolves, ""]))

    def relocate(self, host: str, text: str) -> str:
        """The same text with this stage's ports and the host's own folders."""
        text = re.sub(rf"\b({'|'.join(PORTS)})\b", lambda port: str(PORTS[port[0]]), text)
        return re.sub(r"/(var/lib|etc)/shardgate|(?<==)/data\b", lambda path: f"{self.folder / host}{path[0]}", text)

    def mount(self, host: str, path: str, content: str) -> Path:
        file = self.folder / host / path.lstrip("/")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content)
        return file

    def start(self, name: str, command: Sequence[str], env: Mapping[str, str], cwd: Path | None = None) -> None:
        with (self.folder / f"{name}.log").open("ab") as log:
            self._processes[name] = subprocess.Popen(
                command, env={"PATH": os.environ["PATH"], **env}, cwd=cwd, stdout=log, stderr=log
            )

    def start_app(self, host: str, target: str, args: Sequence[str], env: Mapping[str, str]) -> None:
        """Starts the image that the Dockerfile builds for this target."""
        dockerfile = (ROOT / "Dockerfile").read_text()
        entrypoint = json.loads(re.findall(r"^ENTRYPOINT (.*)", dockerfile, re.M)[0])
        given = dict(re.findall(r'^ENV (\w+)="?([^"\n]*)', dockerfile, re.M)) | dict(env)
        own = {name: self.relocate(host, value) for name, value in given.items()}
        own |= {"SERVER_ADDRESS": self._addresses[host], "JAVA_TOOL_OPTIONS": self._java_options()}
        self.start(host, [*entrypoint, *(self.relocate(host, arg) for arg in args)], own, self._image(target))

    def start_zookeeper(self, host: str, config: str, number: int) -> None:
        self.mount(host, "/data/myid", str(number))
        own = f"{self.relocate(host, config)}\nclientPortAddress={self._addresses[host]}\n"
        main = "org.apache.zookeeper.server.quorum.QuorumPeerMain"
        command = ["java", "-cp", ZOOKEEPER_JAR, main, str(self.mount(host, "zoo.cfg", own))]
        self.start(host, command, {"JAVA_TOOL_OPTIONS": self._java_options()})

    def start_clickhouse(self, passwords: Mapping[str, str], users_file: Path, env: Mapping[str, str]) -> None:
        """Starts ClickHouse's library on the host `clickhouse`, with these administrators and the file's users."""
        self.mount(CLICKHOUSE, "users.d/given.xml", users_file.read_text())
        admins = "".join(f"<{name}><password>{word}</password></{name}>" for name, word in passwords.items())
        everyone = f"<profiles><default/></profiles><users><default><password/></default>{admins}</users>"
        users = self.mount(CLICKHOUSE, "users.xml", f"<clickhouse>{everyone}</clickhouse>")
        settings = (
            f"<http_port>{FIRST_PORT}</http_port><tcp_port>{PORTS['9000']}</tcp_port>"
            f"<users_config>{users}</users_config><send_crash_reports><enabled>false</enabled></send_crash_reports>"
        )
        config = self.mount(CLICKHOUSE, "config.xml", f"<clickhouse>{settings}</clickhouse>")
        command = [sys.executable, str(ROOT / "bench" / "chdb_server.py"), str(config), str(config.with_name("data"))]
        for _ in range(CLICKHOUSE_STARTS):
            self.start(CLICKHOUSE, command, {"LIBCHDB": os.environ["LIBCHDB"], **env})
            if self._clickhouse_settles():
                return
            self._processes[CLICKHOUSE].kill()
            self._processes[CLICKHOUSE].wait()
        raise AssertionError(f"ClickHouse did not start:\n{self.log(CLICKHOUSE)[-4000:]}")

    def run_with_names(self, host: str, command: Sequence[str], env: Mapping[str, str]) -> str:
        """Runs a command in which curl knows the hosts' names."""
        own = {name: self.relocate(host, value) for name, value in env.items()}
        own |= {"PATH": os.environ["PATH"], "CURL_HOME": str(self.folder)}
        return run(*(self.relocate(host, word) for word in command), env=own)

    def run_cli(self, host: str, command: Sequence[str], env: Mapping[str, str]) -> str:
        """Runs a command in a folder that has the files which the Dockerfile copies into the image `cli`."""
        image = self.folder / "images" / "cli"
        if not image.exists():
            image.mkdir(parents=True)
            copied = re.findall(r"/source/(\S+)", (ROOT / "Dockerfile").read_text())
            run("cp", "-rs", *(ROOT / path for path in [*copied, "jvm.options"]), image)
        return self.run_with_names(host, ["env", "-C", str(image), f"JAVA_OPTS={self._java_options()}", *command], env)

    def curl(self, url: str, *options: str) -> str:
        return self.run_with_names("curl", ["curl", "--silent", "--show-error", "--fail-with-body", *options, url], {})

    def native(self, host: str, query: str, user: str, password: str, authority: Path | None = None) -> str:
        """Runs a query with `clickhouse-client`. It uses TLS if it is given the certificate to trust."""
        command = ["clickhouse-client", "--host", self._addresses[host], "--port", str(PORTS["9000"])]
        if authority:
            trust = f"<caConfig>{authority}</caConfig><verificationMode>strict</verificationMode>"
            config = self.mount("client", "config.xml", f"<config><openSSL><client>{trust}</client></openSSL></config>")
            command += ["--secure", "--config-file", str(config)]
        return run(*command, "--user", user, "--password", password, "--query", query)

    def wait_for(self, attempt: Callable[[], object]) -> None:
        """Until the attempt raises nothing, as long as every process runs."""
        deadline = time.monotonic() + PATIENCE_S
        while True:
            for name, process in self._processes.items():
                assert process.poll() is None, f"{name} has ended:\n{self.log(name)[-4000:]}"
            try:
                attempt()
                return
            except AssertionError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.5)

    def log(self, name: str) -> str:
        return (self.folder / f"{name}.log").read_text()

    def close(self) -> None:
        for process in self._processes.values():
            process.kill()
            process.wait()

    def _clickhouse_settles(self) -> bool:
        """The library sometimes meets a fatal signal in its first seconds. It then ends, or refuses every query."""
        deadline = time.monotonic() + PATIENCE_S
        while self._processes[CLICKHOUSE].poll() is None and time.monotonic() < deadline:
            try:
                uptime = self.curl(f"http://{CLICKHOUSE}:{FIRST_PORT}/", "--max-time", "5", "--data", "SELECT uptime()")
                if int(uptime) >= CLICKHOUSE_SETTLED_S:
                    return True
            except AssertionError as error:
                if "due to a fatal error" in str(error):
                    return False
            time.sleep(0.5)
        return False

    def _java_options(self) -> str:
        return (
            f"-Xmx384m -XX:TieredStopAtLevel=1 -Djdk.net.hosts.file={self.folder}/hosts -Djava.io.tmpdir={self.folder}"
        )

    def _image(self, target: str) -> Path:
        """Extracts and copies the layers as the Dockerfile does."""
        image = self.folder / "images" / target
        if not image.exists():
            image.mkdir(parents=True)
            dockerfile = (ROOT / "Dockerfile").read_text().replace("\\\n", "")
            extract = re.findall(rf"java (-Djarmode=tools -jar {MODULES[target]}/.*?) --destination", dockerfile)[0]
            layers = self.folder / "layers"
            subprocess.run(["java", *shlex.split(extract), "--destination", layers / target], cwd=ROOT, check=True)
            for layer in re.findall(rf"^COPY --from=build /({target}/\S+)", dockerfile, re.M):
                run("cp", "-r", f"{layers / layer}/.", image)
            for name in re.findall(r"^COPY ([\w.]+) \./$", dockerfile, re.M):
                run("cp", ROOT / name, image)
        return image
