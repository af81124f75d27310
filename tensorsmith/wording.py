"""Builds, counts and times in a few words."""

from collections.abc import Mapping


def builds_in_words(builds: Mapping[str, bool | None]) -> str:
    """Such as "in 1.20.1; not in 1.32.0"."""
    words = {True: "in", False: "not in", None: "could not be tested in"}
    return "; ".join(f"{words[has_it]} {version}" for version, has_it in builds.items())


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes}m{rest:02}s" if minutes < 60 else "{}h{:02}m".format(*divmod(minutes, 60))
