"""The function `forward`, as a spelling sees it."""

import ast
from collections.abc import Iterator, Mapping

from tensorsmith.backends.torch.translation.values import Variable

# torch lacks many kernels for the others.
COMMON_DTYPES = {
    *("bool", "uint8", "int8", "int16", "int32", "int64"),
    *("float16", "bfloat16", "float32", "float64"),
}


class Forward:
    def __init__(self, source: str, values: Mapping[str, Variable]) -> None:
        function = ast.parse(source).body[0]
        assert isinstance(function, ast.FunctionDef)
        self.function, self.values = function, values

    @property
    def inputs(self) -> list[str]:
        return [argument.arg for argument in self.function.args.args]

    def definitions(self) -> Iterator[tuple[Variable, ast.Assign]]:
        """Each top-level statement that gives one tensor of a common dtype."""
        for statement in self.function.body:
            if isinstance(statement, ast.Assign) and (value := self.tensor(statement.targets[0])):
                yield value, statement

    def computations(self) -> Iterator[tuple[Variable, ast.Assign]]:
        return (pair for pair in self.definitions() if pair[0].array is None)

    def tensor(self, code: ast.expr) -> Variable | None:
        value = self.values.get(code.id) if isinstance(code, ast.Name) else None
        return value if value and value.known_dtype in COMMON_DTYPES else None

    def replace(self, template: str, every: int = 1) -> None:
        """Replaces computations by a template that has the fields `name` and `code`."""
        for value, old in list(self.computations())[::every]:
            at = self.function.body.index(old)
            source = template.format(name=value.name, code=ast.unparse(old.value))
            self.function.body[at : at + 1] = ast.parse(source).body


def expression(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body
