"""Classes: plain ones, dataclasses, named tuples, enums, errors, and subclasses of builtins."""

from collections.abc import Collection, Mapping

from .blocks import definition, effect, function, returning, suite
from .builder import Local, PythonBuilder, PythonFrame
from .methods import method
from .types import split, substituted

ATTRIBUTES = """
    T: getattr(<Self>, 'NAME')
    T: operator.attrgetter('NAME')(<Self>)
    T: <Self>.NAME
    do: <@Self>.NAME = <T>
    do: `setattr object.__setattr__`(<@Self>, 'NAME', <T>)
"""
WITH_A_DICT = """
    T: vars(<Self>)['NAME']
    do: <@Self>.__dict__['NAME'] = <T>
    do: <@Self>.__dict__.update(extra=<T>)
    do: <@Self>.extra = <T>
    do: del <@Self>.extra
    any: getattr(<Self>, 'extra', None)
    list[str]: list(<Self>.__dict__)
    bool: `'NAME' 'extra'` in vars(<Self>)
    bool: hasattr(<Self>, `'NAME' 'extra'`)
    any: <@Self>.__dict__.`pop get setdefault`('extra', <T>)
    any: <Self>.__dict__.copy()
    do: del <@Self>.NAME
    do: <@Self>.__dict__ = dict(vars(<it>), NAME=<T>)
    do: <@Self>.__init__(*vars(<Self>).values())
    bool: weakref.ref(<@Self>)() is <Self>
"""


def new_fields(b: PythonBuilder) -> dict[str, str]:
    kinds = ("T", "T", "T", "list[T]", "dict[K,T]")
    return {name: b.kind(b.one_of(*kinds)) for name in "abc"[: b.one_of(1, 2, 2, 3)]}


def introduce(b: PythonBuilder, name: str, fields: Mapping[str, str], *uses: str) -> None:
    """A class that is made of its fields, in order. `uses` are of one of them, as NAME."""
    b.fields[name] = fields
    b.learn(f"{name}: {name}({', '.join(f'<{kind}>' for kind in fields.values())})", True)
    b.learn(f"bool: isinstance(<T>, {name})")
    field, kind = b.one_of(*fields.items())
    for line in b.rng.sample(lines := "".join(uses).strip().splitlines(), min(5, len(lines))):
        b.learn(substituted(line.replace("Self", name).replace("NAME", field), {"T": kind}))


def methods(b: PythonBuilder, name: str, count: int) -> list[str]:
    """The class joins the usual types after them, so that they seldom call themselves."""
    start = len(b.variables)
    b.declare(name, "self")
    texts = [method(b, name) for _ in range(count)]
    del b.variables[start:]
    b.palette += [name] * 2
    return texts


def constructor_of(fields: Collection[str]) -> str:
    lines = (f"self.{name} = {name}" for name in fields)
    return suite(f"def __init__(self, {', '.join(fields)})", *lines)


@definition("classes", 4)
def plain_class(b: PythonBuilder) -> str:
    name, fields, has_slots = b.name("Object"), new_fields(b), b.chance(0.15)
    shared, kind = b.name("shared"), b.kind()
    parts = [f"__slots__ = {tuple(fields)}" * has_slots, f"{shared} = {b.literal(kind)}"]
    introduce(b, name, fields, ATTRIBUTES, WITH_A_DICT * (not has_slots))
    b.learn(f"{kind}: <{name}>.{shared}\n{b.one_of('do', 'change')}: {name}.{shared} = <{kind}>")
    b.learn(f"{b.one_of('do', 'change')}: <@{name}>.{shared} = <{kind}>")
    b.learn(f"kind: {name}\n{kind}: type(<{name}>).{shared}\n{kind}: vars({name})['{shared}']")
    parts += [constructor_of(fields), *methods(b, name, b.one_of(1, 2, 3))]
    return suite(f"class {name}", *parts)


@definition("classes", 1.5)
def inheritance(b: PythonBuilder) -> str:
    """A method that goes up a chain, or a diamond, of overrides."""
    base, fields, kind = b.name("Object"), new_fields(b), b.kind()
    introduce(b, base, fields, ATTRIBUTES)
    with b.scope():
        b.declare(base, "self")
        first = returning(b, f"def run(self, <+{kind}>)", kind)
    texts, children = [suite(f"class {base}", constructor_of(fields), first)], list[str]()
    for bases in ([base], [base], children)[: b.one_of(1, 1, 3)]:
        name, parents = b.name("Child"), ", ".join(bases)
        above = b.one_of("super().run(", f"super({name}, self).run(", f"{base}.run(self, ")

        def body(b: PythonBuilder, above: str = above) -> str:
            call = b.header(f"<+{kind}> = {above}<{kind}>)")
            return f"{call}\n{effect(b)}\nreturn {b.using(b.variables[-1:], kind)}"

        with b.scope():
            b.declare(base, "self")
            override = function(b, f"def run(self, <+{kind}>)", PythonFrame(kind), body)
        texts.append(suite(f"class {name}({parents})", override))
        children.append(name)
    for name in children:
        b.learn(f"{base}: {name}({', '.join(f'<{its}>' for its in fields.values())})", True)
        b.learn(f"bool: isinstance(<{base}>, {name})\nchange: <@{base}>.__class__ = {name}")
    b.learn(f"{kind}: <{base}>.run(<{kind}>)\n" * 3)
    b.learn(f"change: {base}.run = lambda _, <+{kind}>: <^{kind}>")
    b.palette += [base] * 2
    return "\n".join(texts)


@definition("classes", 0.7)
def descriptor(b: PythonBuilder) -> str:
    name, owner, kind, fields = b.name("Descriptor"), b.name("Object"), b.kind(), new_fields(b)
    parts = [returning(b, "def __get__(self, instance, owner)", kind)]
    parts += [returning(b, f"def __set__(self, instance, <+{kind}>)", "")] * b.chance(0.5)
    introduce(b, owner, fields, ATTRIBUTES)
    b.learn(f"{kind}: <{owner}>.value\n{kind}: {owner}.value\ndo: <@{owner}>.value = <{kind}>")
    b.learn(f"do: <@{owner}>.__dict__['value'] = <{kind}>")
    b.palette.append(owner)
    user = suite(f"class {owner}", f"value = {name}()", constructor_of(fields))
    return f"{suite(f'class {name}', *parts)}\n{user}"


@definition("classes", 0.7)
def construction(b: PythonBuilder) -> str:
    """A class whose objects are made by a `__new__` or a metaclass of its own."""
    name, meta, fields, kind = b.name("Object"), b.name("Meta"), new_fields(b), b.kind()
    hook, above = b.one_of(("__new__", "__new__(cls)"), ("__call__", "__call__(*given)"))
    making = function(
        b,
        f"def {hook}(cls, *given)",
        PythonFrame(),
        lambda b: f"{effect(b)}\nreturn super().{above}",
    )
    of_the_class = [returning(b, "def __getitem__(cls, <+int>)", kind)]
    own = [constructor_of(fields)]
    (own if hook == "__new__" else of_the_class).append(making)
    introduce(b, name, fields, ATTRIBUTES)
    b.learn(f"{kind}: {name}[<int>]")
    b.palette.append(name)
    first = suite(f"class {meta}(type)", *of_the_class)
    return f"{first}\n{suite(f'class {name}(metaclass={meta})', *own)}"


@definition("subclasses", 0.7)
def abstract_mapping(b: PythonBuilder) -> str:
    """It gets most of a dict's methods from its base."""
    name, kind = b.name("Table"), b.kind("dict[K,T]")
    parts = [suite("def __init__(self, given)", "self.inner = dict(given)")]
    for hook in (
        "getitem__(key)",
        "setitem__(key, value)",
        "delitem__(key)",
        "iter__()",
        "len__()",
    ):
        parts.append(suite(f"def __{hook.replace('(', '(self, ')}", f"return self.inner.__{hook}"))
    value = f"{name}({b.literal(kind)})"
    b.learn(f"{kind}: {name}(<{kind}>)")
    text = suite(f"class {name}(collections.abc.MutableMapping)", *parts)
    return f"{text}\n{b.declare(kind)} = {value}"


@definition("classes", 0.7)
def iterator_class(b: PythonBuilder) -> str:
    name, kind = b.name("Counter"), b.kind()

    def body(b: PythonBuilder) -> str:
        stop = suite("if self.left <= 0", "raise StopIteration")
        return f"{stop}\nself.left -= 1\n{effect(b)}\nreturn {b.expression(kind, 1)}"

    parts = [constructor_of({"left": "int"}), suite("def __iter__(self)", "return self")]
    parts.append(function(b, "def __next__(self)", PythonFrame(), body))
    b.learn(f"iter[{kind}]: {name}(<size>)")
    return suite(f"class {name}", *parts)


RECORDS = """
    T: <Self>.NAME
    Self: dataclasses.replace(<Self>, NAME=<T>)
    any: dataclasses.`asdict astuple`(<Self>)
    list[str]: [each.name for each in dataclasses.fields(<Self>)]
    bool: dataclasses.is_dataclass(<Self>)
    do: <@Self>.NAME = <T>
"""


@definition("records", 2)
def data_class(b: PythonBuilder) -> str:
    is_key = b.chance(0.3)
    name = b.name("Key" if is_key else "Record")
    fields = {"a": b.kind("O"), "b": "int"} if is_key else new_fields(b)
    flags = [f"{flag}=True" for flag in ("frozen", "slots", "order") if b.chance(0.25)]
    lines = [f"{field}: object" for field in fields]
    if not is_key and b.chance(0.5):
        default = b.literal(b.kind())
        lines.append(f"rest: object = dataclasses.field(default_factory=lambda: {default})")
    introduce(b, name, fields, RECORDS)
    if is_key:
        flags = ["frozen=True", "order=True"]
        b.learn(f"bool: <{name}> `< >= ==` <{name}>\nstr: repr(<{name}>)")
        b.palette.append(name)
    else:
        with b.scope():
            b.declare(name, "self")
            lines += [returning(b, "def __post_init__(self)", "")] if b.chance(0.3) else []
        lines += methods(b, name, b.one_of(0, 0, 1))
    return f"@dataclasses.dataclass({', '.join(flags)})\n{suite(f'class {name}', *lines)}"


NAMED_TUPLES = """
    T: <Self>.NAME
    Self: <Self>._replace(NAME=<T>)
    Self: Self._make(<Self>)
    Self: Self(**<Self>._asdict())
    any: <Self>.`_asdict() _fields __getitem__(0)`
    any: <Self>[<slice>]
    any: <Self> + <tuple[T]>
    any: [*<Self>]
    int: len(<Self>)
"""


@definition("records", 1.5)
def named_tuple(b: PythonBuilder) -> str:
    name, fields = b.name("Row"), new_fields(b)
    introduce(b, name, fields, NAMED_TUPLES)
    b.palette += [name] * 2
    made = f"collections.namedtuple('{name}', {[*fields]})"
    if b.chance(0.4):
        return f"{name} = {made}"
    kind = b.kind()
    with b.scope():
        b.declare(name, "self")
        text = returning(b, "def total(self)", kind)
    b.learn(f"{kind}: <{name}>.total()")
    if b.chance(0.4):
        return suite(f"class {name}({made})", text)
    return suite(f"class {name}(typing.NamedTuple)", *(f"{x}: object" for x in fields), text)


@definition("records", 1.5, nested=0.02)
def enumeration(b: PythonBuilder) -> str:
    name, base = b.name("Key"), b.one_of("Enum", "Enum", "IntEnum", "Flag", "IntFlag")
    b.learn(f"{name}: {name}.`RED GREEN BLUE`", True)
    uses = """Self: Self(`1 2 4 3`)
        Self: Self[`'RED' 'BLUE'`]
        int: <Self>.value
        any: <Self>.name
        str: `str repr format`(<Self>)
        bool: <Self> `is == !=` <Self>
        list[Self]: list(Self)
        int: len(Self)
        bool: <Self> in Self"""
    uses += "\nint: <Self> `+ * -` <int>\ntensor: <tensor> * <Self>" * base.startswith("Int")
    uses += "\nSelf: <Self> `| & ^` <Self>\nbool: <Self> in <Self>" * base.endswith("Flag")
    b.learn(uses.replace("Self", name))
    b.palette += [name] * 2
    return suite(f"class {name}(enum.{base})", "RED = 1", "GREEN = 2", "BLUE = 4")


@definition("errors", 1.5)
def error_class(b: PythonBuilder) -> str:
    name, kind = b.name("Failure"), b.kind()
    base = b.one_of("ValueError", "KeyError", "LookupError", "ValueError, KeyError")
    constructor = suite("def __init__(self, a)", "super().__init__(a)", "self.a = a")
    b.learn(f"error: {name}(<{kind}>)", True)
    b.learn(f"any: <error>.args\nstr: `str repr`({name}(<O>))")
    return suite(f"class {name}({base})", constructor * b.chance(0.6))


# By the type that a subclass stands for: its bases, and the methods that it may override.
BUILTINS = {
    "list[T]": (("list",), ("append(<+T>)", "__getitem__(index)", "__iter__()", "pop(*rest)")),
    "tuple[T]": (("tuple",), ("__getitem__(index)", "__iter__()", "__add__(other)")),
    "deque[T]": (("collections.deque",), ("append(<+T>)", "popleft()")),
    "set[O]": (("set", "frozenset"), ("__contains__(<+O>)", "union(*rest)")),
    "int": (("int",), ("__add__(other)", "__neg__()")),
    "float": (("float",), ("__mul__(other)",)),
    "str": (("str",), ("upper()", "__add__(other)")),
    "dict[K,T]": (
        ("dict", "dict", "collections.OrderedDict", "collections.UserDict"),
        ("__getitem__(<+K>)", "__setitem__(<+K>, <+T>)", "get(*rest)", "items()"),
    ),
}


@definition("subclasses", 3)
def builtin_subclass(b: PythonBuilder) -> str:
    name, pattern = b.name("Custom"), b.one_of(*BUILTINS, "list[T]", "dict[K,T]", "dict[K,T]")
    (bases, overrides), kinds = BUILTINS[pattern], {x: b.kind(x) for x in "TKO"}
    kind, calls = substituted(pattern, kinds), b.name("calls")
    parts = []
    if b.chance(0.6):
        called, _, parameters = substituted(b.one_of(*overrides), kinds).partition("(")
        with b.scope():
            parameters = b.header(parameters[:-1])
        lines = [f"{calls}.append(1)"] * (called[0] != "_" or called == "__setitem__")
        lines.append(f"return super().{called}({parameters})")
        parts.append(suite(f"def {called}(self, {parameters})", *lines))
    if split(kind)[0] == "dict" and b.chance(0.5):
        parts.append(returning(b, f"def __missing__(self, <+{kinds['K']}>)", kinds["T"]))
    text = suite(f"class {name}({b.one_of(*bases)})", *parts)
    value = f"{name}({b.literal(kind)})"
    b.variables.append(Local(calls, "list[int]", b.frame))
    b.learn(f"{kind}: {name}(<{kind}>)\ndo: <@{kind}>.extra = <E>")
    return f"{calls} = []\n{text}\n{b.declare(kind)} = {value}"
