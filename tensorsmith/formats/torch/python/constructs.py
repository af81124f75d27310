"""What a program about Python is made of. These stand for operators in its id and its title."""

import ast
import builtins
from collections.abc import Iterator

SYNTAX: dict[type[ast.AST], str] = {
    **{ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%"},
    **{ast.Pow: "**", ast.MatMult: "@", ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^"},
    **{ast.LShift: "<<", ast.RShift: ">>", ast.Invert: "~", ast.UAdd: "pos", ast.USub: "neg"},
    **dict.fromkeys((ast.Eq, ast.NotEq), "=="),
    **dict.fromkeys((ast.Lt, ast.LtE, ast.Gt, ast.GtE), "<"),
    **dict.fromkeys((ast.In, ast.NotIn), "in"),
    **dict.fromkeys((ast.Is, ast.IsNot), "is"),
    **dict.fromkeys((ast.ListComp, ast.SetComp, ast.DictComp), "comprehension"),
    **dict.fromkeys((ast.If, ast.IfExp, ast.And, ast.Or, ast.Not), "if"),
    **dict.fromkeys((ast.For, ast.While), "loop"),
    **{ast.GeneratorExp: "generator", ast.Yield: "generator", ast.YieldFrom: "yield from"},
    **{ast.ExceptHandler: "except", ast.Raise: "raise", ast.Assert: "assert", ast.With: "with"},
    **{ast.Match: "match", ast.Global: "global", ast.Nonlocal: "nonlocal", ast.Lambda: "def"},
    **{ast.Dict: "dict", ast.Set: "set", ast.List: "list", ast.Slice: "slice"},
    **{ast.Starred: "unpacking", ast.JoinedStr: "f-string", ast.ClassDef: "class"},
}
ACCESS = {ast.Load: "get", ast.Store: "set", ast.Del: "del"}
LOG = "calls"  # a list that only shows whether something ran
# Nearly any program has these, so they name a bug only if nothing else does.
COMMONPLACE = frozenset({"def", "class", "if", "list", "tuple", "neg", LOG})
SECOND_CALL = "second call"
_GENERAL = frozenset(
    {*SYNTAX.values(), SECOND_CALL, "getitem", "setitem", "setattr", "append", "int", "object"}
    | {"type", "__name__", "super", "classmethod", "Tensor", "tensor"}
)


def own_names(tree: ast.AST) -> set[str]:
    """The variables, parameters, functions and classes that it defines."""
    names, augmented = set(), set[ast.AST]()
    for node in ast.walk(tree):
        match node:
            case ast.AugAssign(target=target):
                augmented.add(target)
            case ast.Name(id=name, ctx=ast.Store()) if node not in augmented:
                names.add(name)
            case ast.arg(arg=name) | ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                names.add(name)
            case ast.ExceptHandler(name=str(name)) | ast.MatchMapping(rest=str(name)):
                names.add(name)
            case ast.MatchAs(name=str(name)) | ast.MatchStar(name=str(name)):
                names.add(name)
    return names


def constructs_of(tree: ast.Module) -> list[str]:
    """Each once, with the most telling last."""
    found = ConstructReader(tree).within(tree)
    telling = found - COMMONPLACE or found
    return sorted(telling, key=lambda name: (name[0].isalpha() and name not in _GENERAL, name))


class ConstructReader:
    def __init__(self, tree: ast.Module) -> None:
        self.own = own_names(tree)
        for node in ast.walk(tree):
            if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
                self.own |= {node.attr} - {"data", "grad"}

    def within(self, root: ast.AST) -> set[str]:
        return set(self._walk(root, ""))

    def _walk(self, node: ast.AST, function: str) -> Iterator[str]:
        """What hands `forward` its arguments is no construct."""
        children = list(ast.iter_child_nodes(node))
        match node:
            case ast.FunctionDef(name=name):
                function = name
                named = {
                    "earlier_calls": [SECOND_CALL],
                    "inputs": [],
                    "forward": [],
                    "__init__": [],
                }
                yield from named.get(name, [name if name.startswith("__") else "def"])
            case ast.Yield() if function == "earlier_calls":
                pass
            case ast.Attribute(ast.Attribute(attr="config"), name):
                yield name
                return
            case ast.Attribute(ast.Call(ast.Name("super")), "__init__"):
                return
            case ast.Attribute(ast.Name(id=name), "append") if name == LOG:
                yield LOG
                return
            case ast.Assign([ast.Attribute(ast.Name("self"))], ast.Name()) if (
                function == "__init__"
            ):
                return
            case ast.UnaryOp(operand=ast.Constant()):
                return
            case ast.Try(finalbody=[_, *_]):
                yield "finally"
            case ast.AugAssign(op=op):
                yield f"{SYNTAX[type(op)]}="
                children.remove(op)
            case ast.Subscript(ctx=context):
                yield f"{ACCESS[type(context)]}item"
            case ast.Attribute(attr=name, ctx=context):
                if not isinstance(context, ast.Load):
                    yield f"{ACCESS[type(context)]}attr"
                is_given = function != "forward" and name in ("tensor", "ones", "arange")
                if name.startswith("__") or not (name in self.own or is_given or name[0] == "_"):
                    yield name
            case ast.Name(id=name) if name not in self.own and hasattr(builtins, name):
                yield from [name] * (not name.endswith("Error"))
            case _ if type(node) in SYNTAX:
                yield SYNTAX[type(node)]
        if isinstance(node, ast.ClassDef):
            bases = (ast.unparse(base).rpartition(".")[2] for base in node.bases)
            yield from ("subclass" for base in bases if base in ("int", "list", "tuple", "dict"))
        for child in children:
            yield from self._walk(child, function)
