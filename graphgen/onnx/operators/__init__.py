"""One file for each family of operators. A new file is found without being listed."""

from importlib import import_module
from pkgutil import iter_modules


def load_families() -> None:
    for module in iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
