"""What the dashboard and the alert rules ask of Prometheus."""

from __future__ import annotations

import json
import re

from stage import ROOT

FILES = ROOT / "helm" / "shardgate" / "files"
NOT_METRICS = re.compile(
    r"\{[^}]*\}|\[[^]]*\]|\b(by|without|on) \([^)]*\)|\w+\(|\b(sum|min|max|and|or|unless|offset)\b"
)


def alert_names() -> list[str]:
    return re.findall(r"- alert: (\w+)", (FILES / "alerts.yaml").read_text())


def dashboard_queries() -> list[str]:
    panels = json.loads((FILES / "dashboard.json").read_text())["panels"]
    return [target["expr"] for panel in panels for target in panel.get("targets", [])]


def watched_metrics() -> set[str]:
    """Without up, which Prometheus makes itself."""
    alert_queries = re.findall(r"expr: (.*?)\n +(?:for|labels):", (FILES / "alerts.yaml").read_text(), re.S)
    assert len(alert_queries) == len(alert_names())
    text = NOT_METRICS.sub(" ", " ".join(alert_queries + dashboard_queries()))
    return set(re.findall(r"\b[a-z]\w*", text)) - {"up"}


def metrics_of_scrape(scrape: str) -> set[str]:
    return set(re.findall(r"^\w+", scrape, re.M))
