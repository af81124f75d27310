"""What each kind of Python value consists of, and how source code reaches those parts."""

import array
import enum
import functools
import gc
import hashlib
import inspect
import io
import keyword
import random
import re
import sys
import types
import weakref
from collections import OrderedDict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, MappingView
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import torch

from .memory import is_dense

TYPE, LENGTH, KEYS = "type({0}).__name__", "len({0})", "list(map(str, {0}))"
LITERALS = (str, bytes, int, type(None))
PLAIN = (*LITERALS, type(...), range, torch.dtype, torch.device, enum.Enum)
NUMBERS = (bool, int, float, complex, np.generic, array.array, bytearray)
CONTAINERS = (OrderedDict, dict, types.MappingProxyType, list, tuple, deque, set, frozenset)
SHORT = 64  # items; a longer container of numbers or literals is compared as one value
LONGEST_TEXT = 200
# What dynamo adds to the program's modules, functions and objects.
DYNAMOS = re.compile(r"__|_(torch)?dynamo|_compiled_call_impl|_abc_impl|.*_\d+_c\d+$")
MODULES_OWN = frozenset(vars(torch.nn.Module()))
# Their objects hold the machinery of Python or of the compiler, and nothing of the program's.
MACHINERY = re.compile(
    r"(logging|threading|_thread|typing|sympy|importlib|_frozen_importlib\w*|triton|torch\.("
    r"_dynamo|_inductor|_ops|_library|library|export|_export|_subclasses|_guards|_higher_order_ops"
    r"|fx\.(graph|node|experimental)))\b"
)


class Part(NamedTuple):
    form: str  # an expression, in which `{0}` is the whole
    value: Any
    is_internal: bool = False  # a library's own business, of which only the tensors are compared


@dataclass
class Parts:
    """`description` is the same for two values that differ only in their parts.

    `probe` is an expression that tells the same, for a repro.
    """

    description: str
    parts: list[Part] = field(default_factory=list)
    probe: str = TYPE
    is_opaque: bool = False  # the parts are not all that there is to it


def is_leaf(value: Any) -> bool:
    if isinstance(value, np.ndarray | np.generic):
        return value.dtype.kind in "biufc"
    if type(value) in (list, tuple) and len(value) > SHORT:
        return len(kinds := set(map(type, value))) == 1 and kinds <= {bool, float, complex}
    return isinstance(value, (*PLAIN, *NUMBERS))


def in_brief(text: str) -> str:
    if len(text) <= LONGEST_TEXT:
        return text
    digest = hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:12]
    return f"{text[: LONGEST_TEXT // 2]}… (hash {digest})"


def parts_of(value: Any, is_own: Callable[[str | None], bool]) -> Parts:
    """Of all that is no leaf. `is_own` says whether a module came with the program."""
    kind = type(value)
    if issubclass(kind, types.ModuleType | type):
        home = value.__module__ if issubclass(kind, type) else value.__name__
        own = attributes(value) if is_own(home) else {}
        return Parts(value.__name__, _as_parts(own), "{0}.__name__")
    if issubclass(kind, types.FunctionType):
        return _of_a_function(value, is_own)
    if kind.__bases__ == (tuple,) and "_fields" in vars(kind):  # its module is whoever made it
        return of_a_sequence(kind.__name__, list(tuple.__iter__(value)), "{0}")
    if MACHINERY.match(kind.__module__) and not issubclass(kind, torch.nn.Module):
        return Parts(kind.__name__)
    builtin = _of_a_builtin(value)
    members = _members(value, is_own)
    if builtin is None and not any(not part.is_internal for part in members):
        builtin = (
            None
            if is_own(kind.__module__) or isinstance(value, torch.nn.Module)
            else _unknown(value)
        )
    found = builtin or Parts(kind.__name__)
    found.parts += members
    if is_own(kind.__module__):
        found.parts.append(Part("type({0})", kind))
    return found


def tensor_parts(tensor: torch.Tensor) -> list[Part]:
    """The tensors that a subclass wraps, and the attributes that the program has set."""
    if tensor.is_nested:
        return [Part(f"{{0}}.unbind()[{at}]", row) for at, row in enumerate(tensor.unbind())]
    public = {name: v for name, v in attributes(tensor).items() if not name.startswith("_")}
    if is_dense(tensor):
        return _as_parts(public)
    inner = {name: v for name, v in attributes(tensor).items() if isinstance(v, torch.Tensor)}
    return _as_parts(public | inner)


def attributes(value: Any) -> dict[str, Any]:
    """Those that it holds itself. No code of the program's is run to find them."""
    try:
        found = dict(object.__getattribute__(value, "__dict__"))
    except AttributeError:
        found = {}
    for base in () if isinstance(value, type) else type(value).__mro__:
        for name, slot in vars(base).items() if "__slots__" in vars(base) else ():
            if isinstance(slot, types.MemberDescriptorType):
                try:
                    found[name] = slot.__get__(value)
                except AttributeError:  # it is unset
                    continue
    return {
        name: v for name, v in found.items() if isinstance(name, str) and not DYNAMOS.match(name)
    }


def _as_parts(members: Mapping[str, Any]) -> list[Part]:
    return [Part(_attribute(name), _undecorated(value)) for name, value in members.items()]


def _undecorated(value: Any) -> Any:
    return value.__func__ if type(value) is staticmethod else value


def _attribute(name: str) -> str:
    is_plain = name.isidentifier() and not keyword.iskeyword(name)
    return f"{{0}}.{name}" if is_plain else f"getattr({{0}}, {_literal(name)})"


def _literal(value: Any) -> str:
    return repr(value).replace("{", "{{").replace("}", "}}")


def _members(value: Any, is_own: Callable[[str | None], bool]) -> list[Part]:
    kind, members = type(value), attributes(value)
    bases = [base for base in kind.__mro__ if base is not torch.nn.Module]
    is_all_own = all(
        is_own(b.__module__) or b.__module__ in ("builtins", "abc", "typing") for b in bases
    )
    parts = []
    if isinstance(value, torch.nn.Module):
        for table in ("_parameters", "_buffers", "_modules"):
            parts += _as_parts(dict(members.pop(table, {}).items()))
        # A hook's key counts all that the process has registered, so it goes by its position.
        for table in sorted(name for name in MODULES_OWN & members.keys() if "_hooks" in name):
            hooks = enumerate(members.pop(table).values())
            parts += [Part(f"list({{0}}.{table}.values())[{at}]", x, True) for at, x in hooks]
    for name, member in sorted(members.items()):
        is_private = name.startswith("_") and (name in MODULES_OWN or not is_all_own)
        parts.append(Part(_attribute(name), member, is_private or _is_cached(kind, name)))
    return parts


def _is_cached(kind: type, name: str) -> bool:
    """Such as a distribution's `probs`, which is there once anything has asked for it."""
    descriptor = inspect.getattr_static(kind, name, None)
    return isinstance(
        descriptor, functools.cached_property | torch.distributions.utils.lazy_property
    )


def _of_a_function(function: Any, is_own: Callable[[str | None], bool]) -> Parts:
    home = function.__globals__.get("__name__")
    parts = []
    if not str(home).startswith("torch."):
        for at, cell in enumerate(function.__closure__ or ()):
            if cell != types.CellType():
                parts.append(Part(f"{{0}}.__closure__[{at}].cell_contents", cell.cell_contents))
        defaults = {name: getattr(function, name) for name in ("__defaults__", "__kwdefaults__")}
        parts += _as_parts(
            {name: each for name, each in defaults.items() if each} | attributes(function)
        )
    if not is_own(home):
        parts = [part._replace(is_internal=True) for part in parts]
    if "__wrapped__" in vars(function):
        parts.append(Part("{0}.__wrapped__", function.__wrapped__))
    return Parts("function", parts)


def _of_a_builtin(value: Any) -> Parts | None:
    """It is read by its builtin base's methods, since the program's own may do anything."""
    name = type(value).__name__
    base: Any = next((each for each in CONTAINERS if isinstance(value, each)), None)
    if base in (list, tuple, deque):
        return of_a_sequence(name, list(base.__iter__(value)), "{0}")
    if base in (set, frozenset):
        return _of_a_set(name, list(base.__iter__(value)))
    if base:
        return _of_a_mapping(name, list(base.items(value)))
    if isinstance(value, MappingView):
        return of_a_sequence(name, list(value), "list({0})")  # type: ignore[call-overload]
    if isinstance(value, np.ndarray | np.generic):
        return Parts(name, [Part("{0}.tolist()", value.tolist())])
    if isinstance(value, random.Random) and not isinstance(value, random.SystemRandom):
        return Parts(name, [Part("{0}.getstate()", value.getstate())])
    if isinstance(value, io.StringIO | io.BytesIO) and not value.closed:
        return Parts(name, [Part("{0}.getvalue()", value.getvalue())])
    if isinstance(value, weakref.ref):
        return Parts(name, [Part("{0}()", value(), is_internal=True)])
    for kind, names in (
        (types.MethodType, ("__self__", "__func__")),
        (types.BuiltinMethodType, ("__self__",)),
        (functools.partial, ("func", "args", "keywords")),
        (slice, ("start", "stop", "step")),
        (BaseException, ("args",)),
    ):
        if isinstance(value, kind):
            return Parts(name, _as_parts({each: getattr(value, each) for each in names}))
    return None


def of_a_sequence(name: str, items: list[Any], form: str) -> Parts:
    """`form` is an expression for it that can be indexed."""
    if len(items) > SHORT and all(map(_is_literal, items)):
        return Parts(in_brief(f"{name} of {len(items)}: {items}"), probe=f"list({form})")
    parts = [Part(f"{form}[{at}]", item) for at, item in enumerate(items)]
    return Parts(f"{name} of {len(items)}", parts, f"{TYPE}, {LENGTH.format(form)}")


def _of_a_set(name: str, items: list[Any]) -> Parts:
    known = sorted(repr(item) for item in items if _is_literal(item))
    found = Parts(in_brief(f"{name} of {len(items)}: {', '.join(known)}"), probe="{0}")
    found.is_opaque = len(known) < len(items)  # the rest are in an order of their addresses
    return found


def _of_a_mapping(name: str, items: list[tuple[Any, Any]]) -> Parts:
    if len(items) > SHORT and all(map(_is_literal, items)):
        return Parts(in_brief(f"{name} of {len(items)}: {items}"), probe="list({0}.items())")
    parts, keys = [], []
    for at, (key, item) in enumerate(items):
        keys.append(repr(key) if _is_literal(key) else "…")
        if _is_literal(key):
            if key == "capturable":  # on a GPU, dynamo sets this option of an optimiser for good
                continue
            parts.append(Part(f"{{0}}[{_literal(key)}]", item))
        else:
            parts += [Part(f"list({{0}})[{at}]", key), Part(f"list({{0}}.values())[{at}]", item)]
    return Parts(in_brief(f"{name} with keys [{', '.join(keys)}]"), parts, f"{TYPE}, {KEYS}")


def _is_literal(value: Any) -> bool:
    if type(value) is tuple:
        return all(map(_is_literal, value))
    return type(value) in (*LITERALS, bool)


def _unknown(value: Any) -> Parts:
    """A library's object that shows no attribute. Some, such as a date, are all in their `repr`."""
    kind = type(value)
    held = [Part(f"gc.get_referents({{0}})[{at}]", each, True) for at, each in _referents(value)]
    is_printable = kind.__module__.partition(".")[0] in sys.stdlib_module_names | {"torch"}
    if is_printable and not isinstance(value, Iterator) and " at 0x" not in (text := repr(value)):
        return Parts(in_brief(text), probe="repr({0})")
    return Parts("iterator" if isinstance(value, Iterator) else kind.__name__, held, is_opaque=True)


def _referents(value: Any) -> Iterable[tuple[int, Any]]:
    for at, each in enumerate(gc.get_referents(value)):
        if not (type(each) is dict and "__builtins__" in each):
            yield at, each
