"""Times `./shardgate up` on new data against one gateway alone. Run it from the project's root."""

from __future__ import annotations

import argparse
import subprocess
import sys
import tempfile
import time

from report import print_report

MOST_TIMES = 4


def seconds_until(sign: str, *arguments: str) -> float:
    """Until the command prints the sign."""
    started_at = time.monotonic()
    with subprocess.Popen(["./shardgate", *arguments], stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        is_up = any(sign in line for line in process.stdout)
        seconds = time.monotonic() - started_at
        process.kill()
    if not is_up:
        raise RuntimeError(f"{arguments[0]} did not start")
    return round(seconds, 1)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=23000)
    port = parser.parse_args().port
    # The launcher builds when it is out of date, which must not count as a start.
    subprocess.run(["./shardgate", "--help"], check=True, stdout=subprocess.DEVNULL)
    with tempfile.TemporaryDirectory() as folder:
        alone = seconds_until(
            "Started GatewayApplication",
            "gateway",
            f"--server.port={port}",
            f"--shardgate.data-dir={folder}/gateway",
            f"--shardgate.zookeeper.connect=127.0.0.1:{port + 1}",
        )
        whole = seconds_until(f"http://127.0.0.1:{port}", "up", "--port", str(port), "--data", f"{folder}/local")
    print_report({"gateway_s": alone, "up_s": whole, "times": round(whole / alone, 1)}, as_json=False)
    return 0 if whole <= MOST_TIMES * alone else 1


if __name__ == "__main__":
    sys.exit(main())
