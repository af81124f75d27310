"""A dataclass as a group of a command's flags."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any


def with_group(command: Callable[..., int]) -> Callable[..., int]:
    """Typer is shown the fields of the first parameter's type in that parameter's place."""
    group, *own = inspect.signature(command).parameters.values()
    fields = inspect.signature(group.annotation).parameters

    @wraps(command)
    def spread(**values: Any) -> int:
        return command(group.annotation(**{name: values.pop(name) for name in fields}), **values)

    listed = [each.replace(kind=each.KEYWORD_ONLY) for each in (*fields.values(), *own)]
    listed.sort(key=lambda each: each.default is not each.empty)
    vars(spread)["__signature__"] = inspect.Signature(listed)
    spread.__annotations__ = {each.name: each.annotation for each in listed}
    return spread
