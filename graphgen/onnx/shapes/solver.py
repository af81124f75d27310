"""z3, asked so that its answer depends on the problem alone."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

import z3

from tensorsmith.graphgen.onnx.shapes.sizes import Expression, to_smt, value_of

# In z3's own count of work. A time limit would make graphs depend on the machine's load.
RESOURCE_LIMIT = 30_000


def solve(
    variables: Sequence[str],
    constraints: Sequence[Expression],
    bins: Mapping[str, tuple[int, int]],
) -> dict[str, int] | None:
    """A solution, if there is one and it is quickly found.

    `bins` gives variables the range in which we would like them: left alone, z3 answers 1
    wherever it can. Ranges that conflict with the constraints are given up, the last first.
    """
    context = z3.Context()  # a shared one remembers earlier problems
    solver = z3.SimpleSolver(ctx=context)
    solver.set("rlimit", RESOURCE_LIMIT)
    lines = [f"(declare-const {name} Int)" for name in variables]
    lines += [f"(assert {to_smt(constraint)})" for constraint in constraints]
    for name, (low, high) in bins.items():
        within = to_smt(("<=", low, name, high))
        lines.append(f"(declare-const {name}! Bool)(assert (=> {name}! {within}))")
    solver.from_string("".join(lines))
    if not _satisfy(solver, [z3.Bool(f"{name}!", context) for name in bins]):
        return None
    model = solver.model()
    return {name: model.eval(z3.Int(name, context), True).as_long() for name in variables}


def solve_near(
    variables: Sequence[str], constraints: Sequence[Expression], wishes: Mapping[str, int]
) -> dict[str, int] | None:
    """A solution with as many of the wishes as can be; they are given up from the last.

    Equations often settle every unknown, and substituting them costs a fiftieth of asking z3.
    """
    binding: dict[str, int] = {}
    _substitute(constraints, binding)
    is_forced = len(binding) == len(variables)
    for name, wish in wishes.items():
        if name not in binding:
            binding[name] = wish
            _substitute(constraints, binding)
    with suppress(KeyError, ZeroDivisionError):
        if all(value_of(constraint, binding) for constraint in constraints):
            return {name: binding[name] for name in variables}
        if is_forced:
            return None
    return solve(variables, constraints, {name: (wish, wish) for name, wish in wishes.items()})


def _substitute(constraints: Sequence[Expression], binding: dict[str, int]) -> None:
    """Binds each unknown that an equation sets to something known."""
    equations = [c[1:] for c in constraints if isinstance(c, tuple) and c[0] == "="]
    known = None
    while known != len(binding):
        known = len(binding)
        for name, term in (*equations, *(equation[::-1] for equation in equations)):
            if isinstance(name, str) and name not in binding:
                with suppress(KeyError, ZeroDivisionError):
                    binding[name] = value_of(term, binding)


def _satisfy(solver: z3.Solver, wanted: list[z3.BoolRef]) -> bool:
    by_id = {literal.get_id(): literal for literal in wanted}
    while (answer := _check(solver, list(by_id.values()))) == z3.Z3_L_FALSE:
        core = solver.unsat_core()
        if not len(core):
            return False
        conflicting = {literal.get_id() for literal in core}
        del by_id[next(key for key in reversed(by_id) if key in conflicting)]
    return bool(answer == z3.Z3_L_TRUE)


def _check(solver: z3.Solver, literals: list[z3.BoolRef]) -> int:
    # Solver.check coerces each assumption in Python, which costs more than these problems do.
    array = (z3.Ast * len(literals))(*(literal.ast for literal in literals))
    return int(z3.Z3_solver_check_assumptions(solver.ctx.ref(), solver.solver, len(array), array))
