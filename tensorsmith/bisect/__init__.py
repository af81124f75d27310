"""Dating a bug, by the builds that have it."""
