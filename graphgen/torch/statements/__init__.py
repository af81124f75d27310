"""The generators of statements. Importing a module registers those that it holds."""

from . import (
    arithmetic,
    attention,
    control,
    extensions,
    layers,
    operators,
    patterns,
    randomness,
    sizes,
    transforms,
    types,
    views,
    writes,
)

__all__ = [
    "arithmetic",
    "attention",
    "control",
    "extensions",
    "layers",
    "operators",
    "patterns",
    "randomness",
    "sizes",
    "transforms",
    "types",
    "views",
    "writes",
]
