"""Functions, closures, decorators, generators and context managers. Each adds productions."""

from .blocks import block, definition, effect, function, returning, statement, statements, suite
from .builder import Local, PythonBuilder, PythonFrame
from .types import substituted

# Parameters, and the arguments that they take.
SIGNATURES = (
    ("<+T>", ("<T>", "*[<T>]")),
    ("<+T>, b=<U>", ("<T>", "<T>, <U>", "<T>, b=<U>")),
    ("<+T>, /, *, b=<U>", ("<T>", "<T>, b=<U>", "<T>, **{'b': <U>}")),
    ("*<+tuple[T]>", ("<T>, <T>", "*<items[T]>", "<T>, *<seq[T]>")),
    ("<+T>, **<+dict[str,U]>", ("<T>", "<T>, b=<U>, a=<U>", "<T>, **<dict[str,U]>")),
)
ATTRIBUTES = """
    do: Self.`note __name__ __doc__` = <str>
    do: Self.__dict__['note'] = <E>
    do: del Self.note
    any: getattr(Self, `'note' '__dict__' '__kwdefaults__' '__annotations__'`, None)
"""


@definition("definitions", 3, nested=0.5)
def plain_function(b: PythonBuilder) -> str:
    name, kinds, result = b.name("function"), {"T": b.kind(), "U": b.kind()}, b.kind()
    parameters, calls = b.one_of(*SIGNATURES)
    default = b.expression(kinds["U"], 0)

    def typed(text: str) -> str:
        return substituted(text, kinds)

    with b.scope():
        if "b=" in parameters:
            b.variables.append(Local("b", kinds["U"], None))
        header = typed(f"def {name}({parameters.replace('<U>', '{}')})")
        text = returning(b, header, result).replace("b={}", f"b={default}", "b=" in parameters)
    for call in calls:
        b.learn(typed(f"{result}: {name}({call})"))
    b.learn(typed(f"fn[T,{result}]: {name}"))
    b.learn(f"change: {name}.__code__ = (lambda *_, **__: {b.literal(result)}).__code__")
    if "b=" in parameters:
        defaults = "__kwdefaults__ = {'b': <U>}" if "*" in parameters else "__defaults__ = (<U>,)"
        b.learn(typed(f"change: {name}.{defaults}\ndo: {name}.{defaults}"))
        b.learn(typed(f"fn[T,{result}]: functools.partial({name}, b=<U>)"))
    if b.chance(0.2):
        b.learn(f"any: {name}.`__name__ __qualname__ __doc__ __defaults__ __code__.co_argcount`")
        b.learn(ATTRIBUTES.replace("Self", name))
        b.learn(f"list[str]: list(inspect.signature({name}).parameters)")
    return text


@definition("definitions", 1.5, nested=0.2)
def closures(b: PythonBuilder) -> str:
    """Two functions that share a cell, which outlives the call that made it."""
    name, state, argument, result = b.name("make"), b.kind(), b.kind(), b.kind()

    def body(b: PythonBuilder) -> str:
        cell = b.variables[-1:]
        writer, reader = b.name("write"), b.name("read")
        first = function(
            b,
            f"def {writer}(<+{argument}>)",
            PythonFrame(result),
            lambda b: f"{effect(b, cell)}\nreturn {b.using(cell, result)}",
        )
        second = suite(f"def {reader}(_)", f"return {cell[0].name}")
        return f"{first}\n{second}\nreturn {writer}, {reader}"

    text = function(b, f"def {name}(<+{state}>)", PythonFrame(), body)
    targets = f"<+fn[{argument},{result}]>, <+fn[int,{state}]>"
    return f"{text}\n{b.header(f'{targets} = {name}(<{state}>)')}"


@definition("definitions", 1, nested=0.2)
def decorated(b: PythonBuilder) -> str:
    decorator, name, kind = b.name("decorator"), b.name("function"), b.kind()

    def body(b: PythonBuilder) -> str:
        call = f"{b.declare(kind)} = inner(*arguments, **keywords)"
        return f"{call}\n{effect(b)}\nreturn {b.using(b.variables[-1:], kind)}"

    wrapper = function(b, "def wrapper(*arguments, **keywords)", PythonFrame(kind), body)
    wraps = "@functools.wraps(inner)" * b.chance(0.7)
    text = suite(f"def {decorator}(inner)", wraps, wrapper, "return wrapper")
    line = b.one_of(*[decorator] * 3, "torch.no_grad()", "torch.compiler.disable")
    inner = returning(b, f"def {name}(<+{kind}>)", kind)
    b.learn(f"{kind}: {name}(<{kind}>)\nfn[{kind},{kind}]: {name}")
    b.learn(f"fn[{kind},{kind}]: {decorator}(<fn[{kind},{kind}]>)")
    return f"{text}\n@{line}\n{inner}"


@definition("definitions", 0.7, nested=0)
def marked(b: PythonBuilder) -> str:
    """Dynamo treats these apart, and takes them to be pure."""
    name, kind = b.name("function"), b.one_of("int", "tensor")
    marks = {
        "int": ("functools.lru_cache(typed=True)", "functools.singledispatch"),
        "tensor": ("torch.compiler.allow_in_graph", "torch.compiler.disable(recursive=False)"),
    }
    result = b.code("given `+ * -` <small>")
    b.learn(f"{kind}: {name}(<{kind}>)\nfn[{kind},{kind}]: {name}")
    return f"@{b.one_of(*marks[kind])}\n{suite(f'def {name}(given)', f'return {result}')}"


@definition("definitions", 0.5, nested=0.5)
def recursive(b: PythonBuilder) -> str:
    name, kind = b.name("recurse"), b.kind()

    def body(b: PythonBuilder) -> str:
        parts = [suite("if depth <= 0", b.code(f"return <{kind}>", 0)), effect(b)]
        call = b.header(f"<+{kind}> = {name}(<{kind}>, depth - 1)")
        return "\n".join([*parts, call, f"return {b.using(b.variables[-1:], kind)}"])

    text = function(b, f"def {name}(<+{kind}>, depth)", PythonFrame(kind), body)
    b.learn(f"{kind}: {name}(<{kind}>, <int> % 3)")
    return text


def yielding(b: PythonBuilder, header: str, kind: str) -> str:
    """No `finally` or `with` is open at a `yield`, since nobody says when that would end."""

    def body(b: PythonBuilder) -> str:
        parts = []
        for _ in range(b.one_of(1, 2, 2, 3)):
            with b.scope():
                if (way := b.one_of("one", "one", "from", "loop")) == "loop":
                    loop = b.header(b.kind("for <+T> in <items[T]>"))
                    item = b.using(b.variables[-1:], kind)
                    parts.append(suite(loop, f"yield {item}", effect(b)))
                else:
                    parts.append(b.code(f"yield <{kind}>" if way == "one" else from_items))
            parts.append(statements(b, 1) if b.chance(0.3) else effect(b))
        return "\n".join(filter(None, parts))

    from_items = f"yield from <items[{kind}]>"
    return function(b, header, PythonFrame(), body)


@definition("generators", 3, nested=0.3)
def generator(b: PythonBuilder) -> str:
    name, argument, kind = b.name("generate"), b.kind(), b.kind()
    text = yielding(b, f"def {name}(<+{argument}>)", kind)
    b.learn(f"iter[{kind}]: {name}(<{argument}>)")
    return text


@statement("generators", 0.6)
def coroutine(b: PythonBuilder) -> str:
    """A generator that is sent values and errors, and is closed in the end."""
    name, running, kind = b.name("generate"), b.name("running"), b.kind()

    def body(b: PythonBuilder) -> str:
        with b.scope():
            received = b.header(f"<+{kind}> = yield <{kind}>")
            parts = [suite("try", received, effect(b), b.code(f"yield <{kind}>"))]
        parts += [block(b, "except ValueError", f"yield <{kind}>")] * b.chance(0.6)
        parts += [block(b, "except GeneratorExit", "`raise return`")] * b.chance(0.3)
        parts += [block(b, "finally")] if not parts[1:] or b.chance(0.5) else []
        return "\n".join([*parts, b.code(f"return <{kind}>")])

    lines = [function(b, f"def {name}()", PythonFrame(), body)]
    if b.chance(0.4):
        inner, name = name, b.name("delegate")
        lines.append(suite(f"def {name}()", f"yield (yield from {inner}())"))
    steps = [f"{running}.send(<{kind}>)"] * 2 + [f"{running}.throw(<error>)"]
    steps += [f"{running}.close()", f"inspect.getgeneratorstate({running})", f"list({running})"]
    steps += [f"uncompiled({running}.send(<{kind}>))", f"next({running}, None)"]
    calls = [f"next({running})", *(b.code(b.one_of(*steps)) for _ in range(b.one_of(1, 2, 3)))]
    seen = b.declare("any")
    attempt = suite("try", *(f"{seen}.append({call})" for call in calls))
    stop = suite("except StopIteration as stop", f"{seen}.append(stop.value)")
    close = suite("finally", f"{running}.close()")
    return "\n".join([*lines, f"{running}, {seen} = {name}(), []", attempt, stop, close])


@definition("contexts", 1.5, nested=0.3)
def context_function(b: PythonBuilder) -> str:
    name, kind = b.name("managed"), b.kind()

    def body(b: PythonBuilder) -> str:
        parts = [effect(b), suite("try", b.code(f"yield <{kind}>"))]
        parts += [block(b, "except (LookupError, ValueError)")] if b.chance(0.4) else []
        return "\n".join([*parts, block(b, "finally")])

    text = function(b, f"def {name}(<+{kind}>)", PythonFrame(), body)
    b.learn(f"context: {name}(<{kind}>)")
    return f"@contextlib.contextmanager\n{text}"
