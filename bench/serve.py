"""Starts a system without tables, runs a command against it, and stops it. Exits as the command does.

    python3 bench/serve.py --system shardgate-clickhouse -- bash

The command finds the gateway in SHARDGATE_URL and SHARDGATE_TCP_PORT, and the shards' servers in CLICKHOUSE_URLS, with
commas between them.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys

import systems
from cluster import GATEWAY, NATIVE_PORT


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    systems.add_arguments(parser)
    parser.add_argument("command", nargs="+")
    arguments = parser.parse_args()
    with systems.create(arguments) as cluster:
        addresses = {
            "SHARDGATE_URL": cluster.url(GATEWAY),
            "SHARDGATE_TCP_PORT": str(cluster.port(GATEWAY, NATIVE_PORT)),
            "CLICKHOUSE_URLS": ",".join(map(cluster.url, cluster.replicas)),
        }
        return subprocess.run(arguments.command, env=os.environ | addresses, check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
