"""Sizes that are not known yet: the solver's unknowns, and a graph's symbolic dimensions.

A rule computes with `Dim`s and never learns which kind it has. A `Term` cannot be used as a
truth value, so a rule that would branch on one fails loudly instead of going the wrong way.
"""

import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any

Expression = int | str | tuple[Any, ...]  # a number, a variable, or (SMT-LIB function, *arguments)

_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "div": operator.floordiv,  # the same as SMT-LIB's, because divisors are positive
    "mod": operator.mod,
    "<": operator.lt,
    "<=": lambda *chain: all(map(operator.le, chain, chain[1:])),
    "=": operator.eq,
    "distinct": operator.ne,
    "and": operator.and_,
    "or": operator.or_,
    "ite": lambda condition, yes, no: yes if condition else no,
}


def _binary(function: str, swapped: bool = False, neutral: int | None = None) -> Any:
    def method(self: "Term", other: "Dim") -> "Term":
        theirs = expression(other)
        if theirs == neutral:
            return self
        pair = (theirs, self.expression) if swapped else (self.expression, theirs)
        return Term((function, *pair))

    return method


class Term:
    __slots__ = ("expression",)

    def __init__(self, expression: Expression) -> None:
        self.expression = expression

    __add__ = __radd__ = _binary("+", neutral=0)
    __mul__ = __rmul__ = _binary("*", neutral=1)
    __sub__, __rsub__ = _binary("-", neutral=0), _binary("-", swapped=True)
    __floordiv__, __rfloordiv__ = _binary("div", neutral=1), _binary("div", swapped=True)
    __mod__, __rmod__ = _binary("mod"), _binary("mod", swapped=True)
    __lt__, __gt__ = _binary("<"), _binary("<", swapped=True)
    __le__, __ge__ = _binary("<="), _binary("<=", swapped=True)
    __eq__, __ne__ = _binary("="), _binary("distinct")
    __and__ = __rand__ = _binary("and")
    __or__ = __ror__ = _binary("or")

    def __neg__(self) -> "Term":
        return Term(("-", 0, self.expression))

    def __bool__(self) -> bool:
        raise TypeError("this size is not known yet: use site.require, site.fixed or choose")

    def __repr__(self) -> str:
        return to_smt(self.expression)


Dim = Any  # int | Term; the union would need a cast at every use
Shape = Sequence[Dim]


def expression(dim: Dim) -> Expression:
    return dim.expression if isinstance(dim, Term) else dim


def is_static(shape: Shape) -> bool:
    return Term not in map(type, shape)


def same(a: Dim, b: Dim) -> bool:
    """Whether two sizes are equal whatever the variables are."""
    return expression(a) == expression(b)


def same_shape(a: Shape, b: Shape) -> bool:
    return len(a) == len(b) and all(map(same, a, b))


def choose(condition: Any, yes: Dim, no: Dim) -> Dim:
    if not isinstance(condition, Term):
        return yes if condition else no
    return Term(("ite", condition.expression, expression(yes), expression(no)))


def maximum(a: Dim, b: Dim) -> Dim:
    return choose(a < b, b, a)


def minimum(a: Dim, b: Dim) -> Dim:
    return choose(a < b, a, b)


def ceil_div(a: Dim, b: Dim) -> Dim:
    return (a + (b - 1)) // b


def value_of(term: Expression, binding: Mapping[str, int]) -> Any:
    if isinstance(term, tuple):
        return _FUNCTIONS[term[0]](*[value_of(argument, binding) for argument in term[1:]])
    return binding[term] if isinstance(term, str) else term


def resolved(item: Any, binding: Mapping[str, int]) -> Any:
    """A size, a shape or an attribute, with a number for every term in it."""
    if isinstance(item, Term):
        return value_of(item.expression, binding)
    return [resolved(part, binding) for part in item] if isinstance(item, list | tuple) else item


def to_smt(term: Expression) -> str:
    if isinstance(term, tuple):
        return f"({term[0]} {' '.join(map(to_smt, term[1:]))})"
    if isinstance(term, bool):
        return "true" if term else "false"
    return f"(- {-term})" if isinstance(term, int) and term < 0 else str(term)
