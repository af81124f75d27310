import pytest

from tensorsmith.graphgen.onnx.shapes import solver

# A window of k moves n times over 7 elements, and its weights have w of them.
WINDOW = [("=", "n", ("+", ("-", 7, "k"), 1)), ("=", "w", "k"), ("<=", 1, "n", 7)]


@pytest.mark.parametrize(
    ("more", "wishes", "solution"),
    [
        ([("=", "k", 3)], {"w": 5}, {"k": 3, "n": 5, "w": 3}),
        ([], {"w": 2, "n": 1}, {"k": 2, "n": 6, "w": 2}),
        ([("=", "k", 9)], {}, None),
    ],
)
def test_equations_are_substituted_without_z3(monkeypatch, more, wishes, solution):
    problem = (["k", "n", "w"], [*WINDOW, *more])
    assert solver.solve(*problem, {name: (n, n) for name, n in wishes.items()}) == solution
    monkeypatch.delattr(solver, "solve")
    assert solver.solve_near(*problem, wishes) == solution


@pytest.mark.parametrize("wishes", [{"n": 4}, {"k": 20, "n": 4}])
def test_what_substitution_cannot_settle_goes_to_z3(wishes):
    assert solver.solve_near(["k", "n", "w"], WINDOW, wishes) == {"k": 4, "n": 4, "w": 4}
