"""A dataclass as a group of a command's flags."""

import inspect
from collections.abc import Callable
from dataclasses import is_dataclass
from functools import wraps
from typing import Any


def with_groups(command: Callable[..., int]) -> Callable[..., int]:
    """Typer is shown the fields of each parameter that is a dataclass in that parameter's place."""
    own = inspect.signature(command).parameters.values()
    groups: dict[str, Any] = {
        each.name: each.annotation for each in own if is_dataclass(each.annotation)
    }
    fields = {name: inspect.signature(kind).parameters for name, kind in groups.items()}

    @wraps(command)
    def spread(**values: Any) -> int:
        made = {g: groups[g](**{name: values.pop(name) for name in fields[g]}) for g in groups}
        return command(**made, **values)

    flat = (
        x for each in own for x in (fields[each.name].values() if each.name in groups else [each])
    )
    listed = sorted(
        (x.replace(kind=x.KEYWORD_ONLY) for x in flat), key=lambda x: x.default is not x.empty
    )
    vars(spread)["__signature__"] = inspect.Signature(listed)
    spread.__annotations__ = {each.name: each.annotation for each in listed}
    return spread
