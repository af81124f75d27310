"""The JSON of findings and hits, from format 1 of a campaign to today's."""

from collections.abc import Mapping
from typing import Any


def upgraded_finding(stored: Mapping[str, Any]) -> dict[str, Any]:
    # Format 1 has only the dtype in its title.
    _, on, last = str(stored.get("title")).replace(" on empty ", " on ").rpartition(" on ")
    # Before there were corners, only the title told of this one.
    corners = ["an empty tensor"] * (" on empty " in str(stored.get("title")))
    return {"dtypes": [last] * bool(on), "corners": corners, **stored, "check": _check(stored)}


def upgraded_hit(stored: Mapping[str, Any]) -> dict[str, Any]:
    outcome = {"violation": stored["outcome"].get("misconduct", ""), **stored["outcome"]}
    return {"format": "onnx", **stored, "outcome": outcome, "check": _check(stored)}


def _check(stored: Mapping[str, Any]) -> Mapping[str, Any]:
    """Format 1 spread it over several keys."""
    if "check" in stored:
        return stored["check"]
    equivalent = stored.get("equivalent") or stored.get("rewrite") or ""
    if race := stored.get("race"):
        bar = {"threshold": race["threshold"], "floor_ms": round(1000 * race["floor_s"], 6)}
        rival = {"baseline": race["rival"], "compile_time": not race["rival"]}
        return {**rival, "equivalent": equivalent, **bar}
    if stored.get("flaw") or "invalid-graph" in stored.get("marks", ()):
        return {"invalid": True} | ({"flaw": stored["flaw"]} if stored.get("flaw") else {})
    return {"equivalent": equivalent}
