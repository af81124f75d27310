"""The operators that a torch program's source applies, read from its syntax tree."""

import ast
import builtins
import re

from tensorsmith.graphgen.program import Operation

OPERATORS: dict[type[ast.AST], str] = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "div",
    ast.FloorDiv: "floor_divide",
    ast.Mod: "remainder",
    ast.Pow: "pow",
    ast.MatMult: "matmul",
    ast.BitAnd: "bitwise_and",
    ast.BitOr: "bitwise_or",
    ast.BitXor: "bitwise_xor",
    ast.LShift: "bitwise_left_shift",
    ast.RShift: "bitwise_right_shift",
    ast.Invert: "bitwise_not",
    ast.USub: "neg",
    ast.Eq: "eq",
    ast.NotEq: "ne",
    ast.Lt: "lt",
    ast.LtE: "le",
    ast.Gt: "gt",
    ast.GtE: "ge",
}
VIEW_ATTRIBUTES = {"T", "mT", "H", "mH", "real", "imag"}
# These give Python values, so that arithmetic on them is no tensor operation.
METADATA = {"shape", "size", "dim", "ndim", "numel", "stride", "dtype", "device", "len", "range"}
# These belong to Python's containers and to the setting up of a module.
NOT_OPERATORS = {"append", "extend", "items", "eval", "train", "module", "__init__", "Size"}
# Other names of one operator.
ALIASES = {
    **{"subtract": "sub", "multiply": "mul", "divide": "div", "true_divide": "div"},
    **{"negative": "neg", "absolute": "abs", "clip": "clamp", "fix": "trunc", "ger": "outer"},
    **{"concat": "cat", "concatenate": "cat", "row_stack": "vstack", "moveaxis": "movedim"},
    **{"swapaxes": "transpose", "swapdims": "transpose", "expit": "sigmoid", "not_equal": "ne"},
    **{"greater": "gt", "greater_equal": "ge", "less": "lt", "less_equal": "le"},
    **{f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh", "tan2")},
    **dict.fromkeys(("half", "bfloat16", "float", "double", "int", "long", "short", "bool"), "to"),
    **dict.fromkeys(("byte", "char", "cfloat", "cdouble", "type", "type_as"), "to"),
}
PLACEHOLDERS = ("neg", "neg_", "bitwise_not", "bitwise_not_")


def operator_of(statement: ast.stmt) -> str:
    """The last that it applies, if it applies any."""
    reader = _Reader(ast.Module([], []))
    reader.visit(statement)
    return reader.operations[-1].op if reader.operations else ""


def operations_of(tree: ast.Module) -> list[Operation]:
    """Those of `forward`, and of the functions and modules of this file that it uses."""
    reader = _Reader(tree)
    reader.expand("forward", [])
    is_opaque = not isinstance(reader.definitions.get("forward"), ast.FunctionDef)
    if is_opaque and not reader.operations:  # such as a model from a file or a library
        reader.add("forward", [])
    return reader.operations


class _Reader:
    """Walks code in the order of evaluation. Each visit gives the values that the code yields."""

    def __init__(self, tree: ast.Module) -> None:
        self.operations: list[Operation] = []
        self.definitions: dict[str, ast.AST] = {}  # by name, or by "self.name"
        self.modules = {"torch"}  # names bound by imports
        self.values: dict[str, list[str]] = {}  # what each variable holds
        self.active: set[str] = set()  # the definitions being expanded
        for node in ast.walk(tree):
            if isinstance(node, ast.Import | ast.ImportFrom):
                self.modules |= {(name.asname or name.name).split(".")[0] for name in node.names}
            elif isinstance(node, ast.Assign) and ast.unparse(node.targets[0]).startswith("self."):
                self.definitions[ast.unparse(node.targets[0])] = node.value
        for node in tree.body:
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                self.definitions[node.name] = node
            elif isinstance(node, ast.Assign):
                self.definitions[ast.unparse(node.targets[0])] = node.value

    def expand(self, name: str, operands: list[str]) -> list[str]:
        """Visit what calling `name` runs: a function, a class's `forward`, or layers."""
        definition = self.definitions.get(name)
        if isinstance(definition, ast.ClassDef):
            methods = [node for node in definition.body if isinstance(node, ast.FunctionDef)]
            self.definitions |= {f"self.{method.name}": method for method in methods}
            definition = next((method for method in methods if method.name == "forward"), None)
        if definition is None or name in self.active:
            return operands
        self.active.add(name)
        if isinstance(definition, ast.FunctionDef | ast.Lambda):
            outer, self.values = self.values, dict(self.values)
            self.values |= {argument.arg: operands for argument in definition.args.args if operands}
            body = definition.body if isinstance(definition.body, list) else [definition.body]
            result = [self.visit(statement) for statement in body][-1]
            self.values = outer
        else:
            result = self.layers(definition, operands)
        self.active.remove(name)
        return result

    def layers(self, node: ast.AST, operands: list[str]) -> list[str]:
        """An expression that builds a module, such as `nn.Sequential(nn.Linear(2, 2), Mine())`."""
        if isinstance(node, ast.Name) and node.id in self.definitions:
            return self.expand(node.id, operands)
        if isinstance(node, ast.Attribute | ast.Subscript) and node is self.definitions.get(
            "forward"
        ):
            return self.add(ast.unparse(node).partition(".")[2] or "forward", operands)  # a part
        count = len(self.operations)
        for child in ast.iter_child_nodes(node):
            operands = self.layers(child, operands)
        name = _last_name(node.func) if isinstance(node, ast.Call) else ""
        if name[:1].isupper() and name not in NOT_OPERATORS and len(self.operations) == count:
            return self.add(_function_of(name), operands)
        return operands

    def add(self, op: str, operands: list[str]) -> list[str]:
        stem = op.removesuffix("_")
        op = ALIASES.get(stem, stem) + op[len(stem) :]
        result = [f"%{len(self.operations)}"]
        self.operations.append(Operation(op, list(dict.fromkeys(operands)), result))
        return result

    def visit_all(self, *nodes: ast.AST) -> list[str]:
        return [value for node in nodes for value in self.visit(node)]

    def visit(self, node: ast.AST) -> list[str]:
        match node:
            case ast.Name(id=name):
                return [] if name in self.modules else self.values.get(name, [name])
            case ast.Attribute(attr=attribute):
                operands = self.visit(node.value)
                if operands and attribute in VIEW_ATTRIBUTES:
                    return self.add(attribute, operands)
                return [] if attribute in METADATA else operands
            case ast.Call():
                return self.call(node)
            case ast.Assign():
                operands = self.visit(node.value)
                for target in node.targets:
                    self.store(target, operands)
                return []
            case ast.AugAssign():
                operands = self.visit_all(node.target, node.value)
                return self.add(f"{OPERATORS[type(node.op)]}_", operands) if operands else []
            case ast.For() | ast.comprehension():
                self.store(node.target, self.visit(node.iter))
                return self.visit_all(*getattr(node, "body", []))
            case ast.With():
                return self.visit_all(*node.body)
            case ast.arguments():
                return []
        operands = self.visit_all(*ast.iter_child_nodes(node))
        op = _operator(node)
        return self.add(op, operands) if op and operands else operands

    def call(self, node: ast.Call) -> list[str]:
        callee, name = ast.unparse(node.func), _last_name(node.func)
        if callee in self.definitions:
            return self.expand(callee, self.visit_all(*node.args, *node.keywords))
        is_method = isinstance(node.func, ast.Attribute)
        receiver = self.visit(node.func.value) if isinstance(node.func, ast.Attribute) else []
        operands = receiver + self.visit_all(*node.args, *node.keywords)
        if name in METADATA:
            return []
        is_python = not is_method and name != "abs" and hasattr(builtins, name)
        if is_python or not name or name in NOT_OPERATORS or callee.startswith("math."):
            return operands
        return self.add(name, operands)

    def store(self, target: ast.AST, operands: list[str]) -> None:
        if isinstance(target, ast.Name):
            self.values[target.id] = operands
        elif isinstance(target, ast.Subscript):
            self.add("setitem", self.visit_all(target.value, target.slice) + operands)
        elif isinstance(target, ast.Tuple | ast.List):
            for element in target.elts:
                self.store(element, operands)


def _function_of(layer: str) -> str:
    """`batch_norm` for `BatchNorm2d`: what is left once the layer has been traced."""
    layer = re.sub(r"(?<=Norm)\dd", "", layer).replace("PReLU", "Prelu")
    return re.sub("(?<=[a-z])(?=[A-Z](?!U))|(?<=[A-Z])(?=[A-Z][a-z]{2})", "_", layer).lower()


def _operator(node: ast.AST) -> str | None:
    if isinstance(node, ast.BinOp | ast.UnaryOp):
        return OPERATORS.get(type(node.op))
    if isinstance(node, ast.Compare):
        return OPERATORS.get(type(node.ops[0]))
    return "getitem" if isinstance(node, ast.Subscript) else None


def _last_name(callee: ast.AST) -> str:
    """The operator in `x.add`, `add` or `torch.ops.aten.add.Tensor`."""
    if isinstance(callee, ast.Name):
        return callee.id
    if not isinstance(callee, ast.Attribute):
        return ""
    parts = ast.unparse(callee).split(".")
    if parts[:2] == ["torch", "ops"] and all(map(str.isidentifier, parts)) and len(parts) > 3:
        return parts[3]
    return parts[1] if parts[0] == "aten" and len(parts) <= 3 else callee.attr
