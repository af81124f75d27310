"""Importing a folder of definitions, so that a new file needs no listing."""

from importlib import import_module
from pkgutil import walk_packages


def import_all(package: str) -> None:
    for module in walk_packages(import_module(package).__path__, f"{package}."):
        import_module(module.name)
