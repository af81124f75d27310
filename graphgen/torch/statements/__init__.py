"""The generators of statements. Importing a module registers those that it holds."""

from . import (
    arithmetic,
    control,
    layers,
    operators,
    patterns,
    sizes,
    transforms,
    types,
    views,
    writes,
)

__all__ = [
    "arithmetic",
    "control",
    "layers",
    "operators",
    "patterns",
    "sizes",
    "transforms",
    "types",
    "views",
    "writes",
]
