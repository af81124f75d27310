"""Assignments, branches, loops, handlers, `with` and `match`."""

from collections.abc import Iterator
from contextlib import contextmanager

from ..errors import RejectStatement
from .blocks import block, effect, statement, suite
from .builder import PythonBuilder
from .tables import PRODUCTIONS
from .types import split, substituted

CAUGHT = (
    *("LookupError", "ValueError", "ArithmeticError", "(KeyError, ValueError)"),
    "(LookupError, ValueError, ArithmeticError, StopIteration)",
)
NOT_STORED = ("seq", "items", "key", "size", "small", "index", "change", "context")
NEW_VALUES = [each for each in PRODUCTIONS if split(each.result)[0] not in NOT_STORED]


def assigned(b: PythonBuilder, code: str, kind: str) -> str:
    if kind == "do":
        return code
    head, parameters = split(kind)
    if head in ("seq", "items"):
        code, kind = f"list({code})", f"list[{parameters[0]}]"
    elif head in NOT_STORED:
        raise RejectStatement("it is only an operand")
    return f"{b.declare(kind)} = {code}"


@statement("always", 12, has_blocks=False)
def use_a_variable(b: PythonBuilder) -> str:
    return assigned(b, *b.use(b.recent(b.variables), depth=b.one_of(1, 1, 2)))


@statement("always", 7, has_blocks=False)
def change_a_variable(b: PythonBuilder) -> str:
    return effect(b)


@statement("always", 6, has_blocks=False)
def new_value(b: PythonBuilder) -> str:
    return assigned(b, *b.produce(NEW_VALUES))


@statement("always", 12, has_blocks=False)
def use_a_definition(b: PythonBuilder) -> str:
    return assigned(b, *b.produce([each for each in b.own if each.result != "change"], 1))


@statement("tensors", 2, has_blocks=False)
def into_a_tensor(b: PythonBuilder) -> str:
    return assigned(b, *b.use(b.recent(b.variables), "tensor"))


@statement("breaks", 2, has_blocks=False)
def graph_break(b: PythonBuilder) -> str:
    return "torch._dynamo.graph_break()"


@statement("always", 0.7, has_blocks=False)
def alias(b: PythonBuilder) -> str:
    variable = b.recent(b.variables)
    return assigned(b, variable.name, variable.kind)


@statement("sequences", 1, has_blocks=False)
def unpacking(b: PythonBuilder) -> str:
    kind = b.kind()
    one, rest = f"<+{kind}>", f"*<+list[{kind}]>"
    targets = b.one_of((one, rest), (rest, one), (one, rest, one), (one, one))
    return b.header(f"{', '.join(targets)} = <items[{kind}]>")


@statement("sequences", 0.5, has_blocks=False)
def assignment(b: PythonBuilder) -> str:
    """Python fixes the order in which the parts of each are evaluated."""
    forms = (
        "<@list[T]>[<index>] = <+T> = <T>",
        "(<+T>, <+T>), <+U> = <items[T]>, <U>",
        "<@list[T]>[<index>], *<+list[T]> = <items[T]>",
        "<@dict[K,T]>[<K>], <+T> = <items[T]>",
    )
    return b.header(b.kind(b.one_of(*forms)))


@statement("control", 2)
def branch(b: PythonBuilder) -> str:
    with b.scope():
        tests = (
            *[b.using(b.variables, "bool")] * 3,
            b.kind("<E>"),
            "(<+int> := <int>) > 1",
            "<tensor>.sum() > <int>",
        )
        parts = [block(b, b.header(f"if {b.one_of(*tests)}"))]
    parts += [block(b, b.code("elif <bool>"))] if b.chance(0.15) else []
    return "\n".join([*parts, *([block(b, "else")] if b.chance(0.5) else [])])


@contextmanager
def _looping(b: PythonBuilder) -> Iterator[None]:
    frame, before = b.frame, b.frame.in_a_loop
    frame.in_a_loop = True
    try:
        with b.scope():
            yield
    finally:
        frame.in_a_loop = before


@statement("control", 3)
def for_loop(b: PythonBuilder) -> str:
    header = b.one_of(
        *["for <+T> in <items[T]>"] * 3,
        "for <+int>, <+T> in enumerate(<items[T]>)",
        "for <+T>, <+U> in zip(<items[T]>, <items[U]>)",
        "for <+K>, <+T> in <dict[K,T]>.items()",
        "for <+int> in range(<int> % 4)",
        "for <+T> in <@seq[T]>",
        "for <+T> in <@iter[T]>",
    )
    with _looping(b):
        text = block(b, b.header(b.kind(header), b.one_of(1, 1, 2)))
    return f"{text}\n{block(b, 'else')}" if b.chance(0.2) else text


@statement("control", 0.7)
def while_loop(b: PythonBuilder) -> str:
    turn = b.name("turn")
    with _looping(b):
        header = b.code(f"while ({turn} := {turn} + 1) < `3 4`" + b.one_of("", " and <bool>"))
        text = block(b, header)
    return f"{turn} = 0\n{text}" + (f"\n{block(b, 'else')}" if b.chance(0.2) else "")


@statement("control", 2, has_blocks=False)
def jump(b: PythonBuilder) -> str:
    ways = ["break", "continue"] * b.frame.in_a_loop
    ways += [f"return <{b.frame.returns}>"] * bool(b.frame.returns)
    return suite(f"if {b.using(b.variables, 'bool')}", b.code(b.one_of(*ways)))


def _raise(b: PythonBuilder) -> str:
    line = b.one_of(
        *["raise <error>"] * 3,
        "raise <error> from <error>",
        "raise `ValueError KeyError` from `None IndexError`",
    )
    return b.one_of(line, suite("if <bool>", line))


@statement("errors", 0.5, has_blocks=False)
def raising(b: PythonBuilder) -> str:
    if b.nesting < 2:
        raise RejectStatement("nothing would catch it")
    return b.code(suite("if <bool>", "raise <error>"))


@statement("errors", 3)
def handler(b: PythonBuilder) -> str:
    """The words of Python's own errors are no part of the language, so only their types show."""
    parts = [block(b, "try", *[_raise(b)] * b.chance(0.7))]
    seen, error = b.name("seen"), b.name("error")
    for caught in sorted(b.rng.sample(CAUGHT, b.one_of(0, 1, 1, 1, 2)), key=len):
        fact = b.one_of(
            f"type({error}).__name__",
            f"isinstance({error}, LookupError)",
            f"type({error}.__cause__).__name__, {error}.__suppress_context__",
            f"type({error}.__context__).__name__",
            f"{error}.__traceback__ is None",
            f"sys.exc_info()[1] is {error}",
            f"getattr({error}, `'a' 'note' '__notes__'`, None)",
            "type(sys.exception()).__name__",
            "sys.exc_info()[0]",
        )
        again = [b.one_of("raise", "raise <error>", "raise <error> from None")] * b.chance(0.15)
        parts.append(block(b, f"except {caught} as {error}", f"{seen} = {fact}", *again))
    parts += [block(b, "else")] if parts[1:] and b.chance(0.25) else []
    parts += [block(b, "finally")] if not parts[1:] or b.chance(0.35) else []
    return "\n".join([f"{b.declare('any', seen)} = None", *parts])


@statement("errors", 0.3)
def group_handler(b: PythonBuilder) -> str:
    attempt = block(b, "try", "raise ExceptionGroup('a', [<error>, <error>])")
    handlers = [block(b, f"except* {kind}") for kind in ("ValueError", "Exception")]
    return "\n".join([attempt, *handlers])


@statement("contexts", 3)
def with_block(b: PythonBuilder) -> str:
    last = [_raise(b)] * b.chance(0.2)
    with b.scope():
        if b.chance(0.15):
            stack = b.name("stack")
            entry = b.kind(b.one_of("enter_context(<context>)", "callback(<fn[T,U]>, <T>)"))
            parts = b.code(f"{stack}.{entry}", 2), effect(b), *map(b.code, last)
            return suite(f"with contextlib.ExitStack() as {stack}", *parts)
        header = b.one_of("<context>", "<context>", "<context>, <context>", "<context> as <+any>")
        return block(b, b.header(f"with {header}", 2), *last)


# By the head of the subject's type. `T` is that of its items.
PATTERNS = {
    "int": ("0 | 1", "2", "int(<+int>) if <bool>", "bool()", "float()"),
    "str": ("'a' | 'b'", "''", "str(<+str>)", "[*_]"),
    "dict": ("{'a': <+T>}", "{1: <+T>, **<+any>}", "{'b': _, **<+any>}", "dict()"),
    "tensor": ("torch.Tensor(ndim=1)", "torch.Tensor(shape=[<+int>])", "[*_]"),
    **dict.fromkeys(
        ("list", "tuple", "deque"),
        ("[]", "[<+T>, <+T>]", "[<+T>, *<+list[T]>]", "[*_, <+T>] if <bool>", "tuple()"),
    ),
}


@statement("control", 1)
def matching(b: PythonBuilder) -> str:
    subject = b.recent([x for x in b.variables if split(x.kind)[0] in (*PATTERNS, *b.fields)])
    head, parameters = split(subject.kind)
    own = [f"{head}({name}=<+{kind}>)" for name, kind in b.fields.get(head, {}).items()]
    cases = []
    for pattern in [*(b.one_of(*PATTERNS.get(head, own)) for _ in range(2)), "_"]:
        with b.scope():
            header = b.header(substituted(f"case {pattern}", {"T": (head, *parameters)[-1]}))
            cases.append(suite(header, effect(b)))
    return suite(f"match {subject.name}", *cases)
