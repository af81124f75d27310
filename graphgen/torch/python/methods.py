"""The methods of a class, each with the productions that call it. `Self` is the class."""

import re
from typing import NamedTuple

from .blocks import function, returning, suite
from .builder import PythonBuilder, PythonFrame
from .functions import yielding
from .types import substituted


class Method(NamedTuple):
    header: str  # with {} for a new name
    returns: str
    uses: str
    is_pure: bool = False  # Python does not say how often it is called


def _binary(name: str, symbol: str) -> Method:
    uses = f"U: <Self> {symbol} <T>\nU: operator.{name}(<Self>, <T>)"
    return Method(f"def __{name.strip('_')}__(self, <+T>)", "U", uses)


METHODS = (
    *[
        Method(
            "def {0}(self, <+T>)",
            "U",
            """U: <Self>.{0}(<T>)
            U: Self.{0}(<Self>, <T>)
            U: getattr(<Self>, '{0}')(<T>)
            fn[T,U]: <Self>.{0}
            change: Self.{0} = lambda _, <+T>: <^U>
            change: <@Self>.{0} = <fn[T,U]>""",
        )
    ]
    * 4,
    Method("@property\ndef {0}(self)", "T", "T: <Self>.{0}\nbool: hasattr(<Self>, '{0}')"),
    Method("@functools.cached_property\ndef {0}(self)", "T", "T: <Self>.{0}", True),
    Method("def __call__(self, <+T>)", "U", "U: <Self>(<T>)\nfn[T,U]: <Self>"),
    Method("def __getitem__(self, <+K>)", "T", "T: <Self>[<K>]"),
    Method("def __setitem__(self, <+K>, <+T>)", "", "do: <@Self>[<K>] = <T>"),
    Method("def __delitem__(self, <+K>)", "", "do: del <@Self>[<K>]"),
    Method("def __contains__(self, <+E>)", "F", "bool: <E> in <Self>\nbool: <E> not in <Self>"),
    Method("def __len__(self)", "size", "int: len(<Self>)\nbool: not <Self>", True),
    Method("def __bool__(self)", "bool", "bool: bool(<Self>)\nT: <T> if <Self> else <T>", True),
    Method("def __index__(self)", "index", "T: <seq[T]>[<Self>]\nint: int(<Self>)", True),
    Method("def __int__(self)", "size", "int: int(<Self>)"),
    Method("def __float__(self)", "float", "float: `float math.fabs`(<Self>)", True),
    Method("def __repr__(self)", "str", "str: `repr str format`(<Self>)", True),
    Method("def __format__(self, <+str>)", "str", "str: format(<Self>, <str>)"),
    Method("def __round__(self)", "T", "T: round(<Self>)"),
    Method("def __abs__(self)", "T", "T: abs(<Self>)"),
    Method("def __neg__(self)", "T", "T: -<Self>"),
    Method("def __invert__(self)", "T", "T: ~<Self>"),
    Method("def __reversed__(self)", "iter[T]", "iter[T]: reversed(<Self>)"),
    *map(_binary, ("add", "sub", "mul", "matmul", "or_", "pow"), ("+", "-", "*", "@", "|", "**")),
    Method("def __radd__(self, <+N>)", "U", "U: <N> + <Self>"),
    Method("def __rmul__(self, <+E>)", "U", "U: <E> * <Self>"),
    Method("def __lt__(self, _)", "bool", "bool: <Self> `< >` <Self>\nbool: <O> > <Self>", True),
    Method("def __eq__(self, _)", "bool", "bool: <Self> `== !=` <E>\nbool: <E> in [<Self>]", True),
    Method("def __deepcopy__(self, _)", "T", "T: copy.deepcopy([<Self>])[0]"),
    Method("def __str__(self)", "str", "str: `str format '{}'.format`(<Self>)", True),
    Method("def __bytes__(self)", "bytes", "bytes: bytes(<Self>)"),
    Method("def __length_hint__(self)", "size", "int: operator.length_hint(<Self>)", True),
    Method("def __round__(self, <+int>)", "T", "T: round(<Self>, <int>)"),
    *(
        Method(f"def __{name}__(self)", "T", f"T: math.{name}(<Self>)")
        for name in ("floor", "ceil", "trunc")
    ),
    Method("def __divmod__(self, <+E>)", "T", "T: divmod(<Self>, <E>)"),
    Method("def __rdivmod__(self, <+N>)", "T", "T: divmod(<N>, <Self>)"),
    Method("def __pow__(self, <+E>, <+int>)", "T", "T: pow(<Self>, <E>, <int>)"),
    Method("def __rsub__(self, <+T>)", "U", "U: <T> - <Self>"),
    Method("def __radd__(self, <+list[T]>)", "U", "U: <list[T]> + <Self>\nU: sum([<Self>], [])"),
    Method("def __ror__(self, <+dict[K,T]>)", "U", "U: <dict[K,T]> | <Self>"),
    Method("def __ge__(self, <+N>)", "T", "T: <Self> >= <N>\nT: <N> <= <Self>"),
    Method("def __next__(self)", "T", "T: next(<Self>)"),
    Method("@functools.singledispatchmethod\ndef {0}(self, <+T>)", "U", "U: <Self>.{0}(<T>)"),
    Method("def __copy__(self)", "Self", "Self: copy.copy(<Self>)"),
)


def method(b: PythonBuilder, owner: str) -> str:
    """`self` is in scope."""
    special = (_iteration, _static, _setter, _attribute_hook, _in_place, _context, _declining)
    if b.chance(0.35):
        return b.one_of(*special)(b, owner)
    favours = [b.favour(re.findall(r"\w+", each.header)) for each in METHODS]
    name, drawn = b.name("method"), b.rng.choices(METHODS, favours)[0]
    kinds = {letter: b.kind(letter) for letter in "TUEFKNO"}
    header, returns, uses = (
        substituted(text.format(name).replace("Self", owner), kinds) for text in drawn[:3]
    )
    text = returning(b, header, returns, drawn.is_pure)
    b.learn(uses)
    return text


def _iteration(b: PythonBuilder, owner: str) -> str:
    kind = b.kind()
    if b.chance(0.6):
        text = yielding(b, "def __iter__(self)", kind)
    else:
        text = returning(b, "def __iter__(self)", f"iter[{kind}]")
    b.learn(f"items[{kind}]: <{owner}>\niter[{kind}]: iter(<{owner}>)")
    return text


def _static(b: PythonBuilder, owner: str) -> str:
    name, argument, result = b.name("method"), b.kind(), b.kind()
    decorator, first = b.one_of(("staticmethod", ""), ("classmethod", "cls, "))
    variables = b.variables
    b.variables = [each for each in variables if not each.name.startswith("self")]
    try:
        text = returning(b, f"@{decorator}\ndef {name}({first}<+{argument}>)", result)
    finally:
        b.variables = variables
    b.learn(f"{result}: <{owner}>.{name}(<{argument}>)\n{result}: {owner}.{name}(<{argument}>)")
    return text


def _setter(b: PythonBuilder, owner: str) -> str:
    name, kind = b.name("value"), b.kind()
    getter = returning(b, f"@property\ndef {name}(self)", kind)
    setter = returning(b, f"@{name}.setter\ndef {name}(self, <+{kind}>)", "")
    b.learn(f"{kind}: <{owner}>.{name}\ndo: <@{owner}>.{name} = <{kind}>")
    return f"{getter}\n{setter}"


def _attribute_hook(b: PythonBuilder, owner: str) -> str:
    """Each is pure but for one name, since Python and torch ask for others."""
    kind = b.kind()
    if b.chance(0.4):
        header, rest = "def __setattr__(self, name, value)", "super().__setattr__(name, value)"
        action = f"value = [value, <{kind}>]"
        uses = f"do: <@{owner}>.hooked = <{kind}>\nany: getattr(<{owner}>, 'hooked', None)"
    else:
        hook, rest = b.one_of(
            ("__getattr__", "raise AttributeError(name)"),
            ("__getattribute__", "return super().__getattribute__(name)"),
        )
        header, action = f"def {hook}(self, name)", f"return <{kind}>"
        uses = f"{kind}: <{owner}>.hooked\nbool: hasattr(<{owner}>, `'hooked' 'other'`)"

    def body(b: PythonBuilder) -> str:
        return suite("if name == 'hooked'", b.code(action)) + f"\n{rest}"

    text = function(b, header, PythonFrame(), body, is_pure=True)
    b.learn(uses)
    return text


def _in_place(b: PythonBuilder, owner: str) -> str:
    kind, (name, symbol) = b.kind(), b.one_of(("iadd", "+="), ("ior", "|="), ("imul", "*="))
    text = returning(b, f"def __{name}__(self, <+{kind}>)", "")
    b.learn(f"do: <={owner}> {symbol} <{kind}>")
    return f"{text}\n    return self"


def _context(b: PythonBuilder, owner: str) -> str:
    enter = returning(b, "def __enter__(self)", b.kind())
    leave = returning(b, "def __exit__(self, kind, error, trace)", "")
    b.learn(f"context: <{owner}>")
    caught = b.one_of("False", "None", "kind is ValueError", "isinstance(error, LookupError)")
    return f"{enter}\n{leave}\n    return {caught}"


def _declining(b: PythonBuilder, owner: str) -> str:
    """Python then asks the other operand."""
    kind = b.kind()
    first = suite("def __xor__(self, other)", "return NotImplemented")
    second = returning(b, "def __rxor__(self, other)", kind)
    b.learn(f"{kind}: <E> ^ <{owner}>\n{kind}: <{owner}> ^ <{owner}>")
    return f"{first}\n{second}"
