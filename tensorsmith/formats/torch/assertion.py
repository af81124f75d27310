"""The one comparison that a repro makes."""

import math
from dataclasses import dataclass

import numpy as np

from tensorsmith.formats.torch.comparison import UNREADABLE
from tensorsmith.graphgen.onnx.dtypes import is_float, widen
from tensorsmith.oracles.numeric.compare import Bounds
from tensorsmith.oracles.torch.observation import GRADIENT, Observation, call_of
from tensorsmith.oracles.verdict import Aspect, Evidence, Tolerance

TYPE = "type({0}).__name__"
# Those of `torch.testing.assert_close`. Any other dtype must be equal.
DEFAULT_TOLERANCES = {
    "float16": Tolerance(1e-3, 1e-5),
    "bfloat16": Tolerance(1.6e-2, 1e-5),
    "float32": Tolerance(1.3e-6, 1e-5),
    "float64": Tolerance(1e-7, 1e-7),
}
ROUND_TOLERANCES = [Tolerance(10.0**-digits, 10.0**-digits) for digits in range(12, 0, -1)]


@dataclass(frozen=True)
class Assertion:
    """That `expression` is the same when compiled as in eager. `{}` in it is the wrong value."""

    expression: str
    arguments: str | None = None  # the further ones of `assert_close`; None to compare with ==


def of_a_property(
    evidence: Evidence, title: str, actual: Observation, eager: Observation
) -> Assertion:
    """For all that is wrong but a number."""
    name = evidence.output
    if evidence.aspect is Aspect.ALIASING:
        if other := next((b for b in eager.types if f" with {b}," in title), None):
            return _of_shared_memory(name, other, eager)
        return Assertion("{0}.requires_grad")
    if (name in actual.types) != (name in eager.types):
        return _of_presence(call_of(name)[1])
    if evidence.aspect is Aspect.COUNT and name in eager.containers | actual.containers:
        probes = [seen.containers.get(name, TYPE) for seen in (eager, actual)]
        is_another = eager.types[name].split()[0] != actual.types[name].split()[0]
        identity = next((probe for probe in probes if probe.startswith("{0} is ")), None)
        return Assertion(identity or (TYPE if is_another else probes[0]))
    if evidence.aspect is Aspect.SHAPE:
        is_unreadable = UNREADABLE in title
        return Assertion(
            "{0}.as_strided({0}.shape, {0}.stride()).shape" if is_unreadable else "{0}.shape"
        )
    kinds = [seen.types[name] for seen in (eager, actual)]
    if name in eager.shapes and name in actual.shapes:
        return Assertion(f"{TYPE}, {{0}}.dtype" if " of " in "".join(kinds) else "{0}.dtype")
    if all(kind.startswith("Python ndarray") for kind in kinds):
        return Assertion("{0}.dtype, {0}.shape")
    if all(kind.startswith(("Python list", "Python tuple")) for kind in kinds):
        return Assertion(f"{TYPE}, len({{0}}), type({{0}}[0])")
    return Assertion(TYPE if name in eager.values or name in actual.values else "repr({0})")


def _of_presence(expression: str) -> Assertion:
    owner, _, attribute = expression.rpartition(".")
    if expression.isidentifier():
        return Assertion(f"{expression!r} in globals()")
    if attribute.isidentifier():
        return Assertion(f"hasattr({_escaped(owner)}, {attribute!r})")
    return Assertion("{0} is None")


def _escaped(expression: str) -> str:
    return expression.replace("{", "{{").replace("}", "}}")


def _of_shared_memory(name: str, other: str, eager: Observation) -> Assertion:
    is_apart, other = (name, other, False) in map(tuple, eager.aliases), _escaped(other)
    if is_apart:  # in one storage
        return Assertion(f"{{0}}.data_ptr() - {other}.data_ptr()")
    return Assertion(f"{{0}}.untyped_storage().data_ptr() == {other}.untyped_storage().data_ptr()")


def of_a_value(evidence: Evidence, bounds: Bounds, eager: Observation) -> Assertion:
    """All of it, if one tolerance admits every right answer and not this one; else one element."""
    kind = eager.types.get(evidence.output, "")
    value = "{0}.float()" if kind.startswith("float8") else "{0}"
    is_complex = "complex" in kind
    if not is_float(bounds.expected.dtype):
        is_whole = bounds.judged.all() or not evidence.element
        return Assertion(value + ("" if is_whole else _index(evidence.element)), "")
    expected = widen(bounds.expected)
    with np.errstate(all="ignore"):
        radius = np.nan_to_num((bounds.high - bounds.low) / 2, posinf=0)
    size = np.nan_to_num(np.abs(expected), posinf=0)
    error = abs(float(evidence.actual or 0) - float(evidence.expected or 0))
    element = evidence.element[:-1] if is_complex else evidence.element
    own_radius = float(radius[evidence.element])
    if is_complex:  # assert_close takes the modulus
        radius, size = (np.hypot(a[..., 0], a[..., 1]) for a in (radius, size))
    has_nan = ", equal_nan=True" * bool(np.isnan(expected).any())
    has_default = evidence.output in eager.shapes
    default = DEFAULT_TOLERANCES.get(bounds.expected.dtype.name) if has_default else None
    for tolerance in filter(None, [default, *ROUND_TOLERANCES]):
        allowed = np.asarray(tolerance.atol + tolerance.rtol * size)
        admits_the_right = not bounds.undefined.any() and (radius <= allowed).all()
        if admits_the_right and not error <= 2 * allowed[element]:
            given = "" if tolerance is default else ", rtol={:g}, atol={:g}".format(*tolerance)
            return Assertion(value, given + has_nan)
    part = (".real", ".imag")[evidence.element[-1]] if is_complex else ""
    limit = f"{own_radius:.9g}" if error < 2 * own_radius else f"{1.1 * own_radius:.2g}"
    has_nan = ", equal_nan=True" * math.isnan(evidence.expected or 0)
    return Assertion(value + _index(element) + part, f", rtol=0, atol={limit}{has_nan}")


def _index(element: tuple[int, ...]) -> str:
    return f"[{', '.join(map(str, element))}]" if element else ""


def source_of(name: str) -> str | None:
    """What a gradient is that of, if `name` is a gradient's."""
    return name.removeprefix(GRADIENT) if name.startswith(GRADIENT) else None
