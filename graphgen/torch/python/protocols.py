"""Objects that stand in for a builtin by one protocol, and the hooks of a class itself.

Dynamo implements each builtin anew, so each must ask for the protocol as CPython's does.
"""

from typing import NamedTuple

from .blocks import definition, suite
from .builder import PythonBuilder
from .classes import constructor_of
from .types import substituted


class StandIn(NamedTuple):
    """It wraps `self.a`. `Self` is its class."""

    methods: tuple[str, ...]  # each is a header, then " -> " and what it returns
    literals: str
    uses: str = ""


STAND_INS = (
    *[
        StandIn(
            ("__index__(self) -> self.a",),
            """index: Self(`0 1 -1`)
            size: Self(`0 2 3`)
            small: Self(`1 2`)
            slice: slice(Self(`0 1`), Self(`2 -1`), `None Self(-1)`)""",
            """any: `bin hex chr int float complex range bytes math.isqrt math.floor`(Self(<size>))
            any: `round math.gcd math.ldexp math.comb`(<small>, Self(<size>))
            tensor: <tensor>[..., Self(<index>)]
            tensor: <tensor>.`sum flip unsqueeze`(Self(-1))""",
        )
    ]
    * 3,
    StandIn(
        ("__getitem__(self, at) -> self.a[at]",),
        "items[T]: Self(<list[T]>)",
        "iter[T]: iter(Self(<@list[T]>))",
    ),
    StandIn(
        ("__getitem__(self, at) -> self.a[at]", "__len__(self) -> len(self.a)"),
        "items[T]: Self(<list[T]>)\nseq[T]: Self(<list[T]>)",
        "iter[T]: reversed(Self(<@list[T]>))",
    ),
    StandIn(("__iter__(self) -> iter(self.a)",), "items[T]: Self(<list[T]>)"),
    StandIn(
        ("keys(self) -> self.a.keys()", "__getitem__(self, key) -> self.a[key]"),
        "",
        """dict[K,T]: `dict collections.OrderedDict`(Self(<dict[K,T]>))
        dict[K,T]: {**Self(<dict[K,T]>)}
        dict[str,T]: dict(**Self(<dict[str,T]>))
        dict[K,T]: collections.defaultdict(None, Self(<dict[K,T]>))
        str: '{a}'.format_map(Self({'a': <O>}))
        do: <@dict[K,T]>.update(Self(<dict[K,T]>))
        do: <=dict[K,T]> |= Self(<dict[K,T]>)""",
    ),
    StandIn(
        ("__bool__(self) -> bool(self.a)",),
        "fn[T,bool]: lambda <+T>: Self(<^bool>)",
        """bool: `all any`([Self(<E>), Self(<E>)])
        iter[T]: itertools.compress(<items[T]>, [Self(<E>), Self(<E>)])
        any: Self(<E>) `and or` Self(<E>)
        any: list(filter(None, [Self(<E>), Self(<E>)]))""",
    ),
    StandIn(
        ("__lt__(self, other) -> self.a > other.a",),
        "",
        """list[O]: sorted(<items[O]>, key=Self, reverse=<bool>)
        O: `min max`(<items[O]>, key=Self)
        O: `min max`(Self(<O>), Self(<O>)).a
        list[O]: heapq.`nsmallest nlargest`(2, <items[O]>, key=Self)
        bool: [Self(<O>)] `< >` [Self(<O>)]
        int: bisect.bisect([Self(<O>), Self(<O>)], Self(<O>))
        do: <@list[O]>.sort(key=Self)""",
    ),
    StandIn(
        ("__float__(self) -> self.a",),
        "",
        """any: math.`floor ceil fabs isnan modf copysign`(Self(<float>))
        any: `float complex`(Self(<float>))
        float: math.fsum([Self(<float>), <float>])
        str: `'%f' '%.1e'` % Self(<float>)""",
    ),
)


@definition("protocols", 4, nested=0)
def stand_in(b: PythonBuilder) -> str:
    name, drawn = b.name("Wrapper"), b.one_of(*STAND_INS)
    kinds = {letter: b.kind(letter) for letter in "TK"}
    b.learn(substituted(drawn.literals.replace("Self", name), kinds), True)
    b.learn(drawn.uses.replace("Self", name))
    pairs = (each.split(" -> ") for each in drawn.methods)
    methods = (suite(f"def {header}", f"return {result}") for header, result in pairs)
    return suite(f"class {name}", constructor_of(["a"]), *methods)


@definition("protocols", 1, nested=0)
def key_class(b: PythonBuilder) -> str:
    """Unlike objects are equal, and may equal an int."""
    name, share = b.name("Key"), b.one_of("self.a % 2", "self.a")
    theirs = "getattr(other, 'a', other)"
    equal = f"isinstance({theirs}, int) and {share} == {share.replace('self.a', theirs)}"
    b.learn(f"{name}: {name}(`0 1 2 3`)", True)
    b.learn(f"int: <{name}>.a\nint: len({{<{name}>, <{name}>, <int>}})\nint: hash(<{name}>)")
    b.palette += [name] * 4
    return suite(
        f"class {name}",
        constructor_of(["a"]),
        suite("def __eq__(self, other)", f"return {equal}"),
        suite("def __hash__(self)", f"return {share}"),
        suite("def __repr__(self)", "return f'key {self.a}'"),
    )


# A method of a metaclass, what it returns, and what calls it.
METACLASS_HOOKS = (
    ("__instancecheck__(cls, _)", "bool", "bool: isinstance(<T>, `Self (str,Self)`)"),
    ("__subclasscheck__(cls, _)", "bool", "bool: issubclass(<kind>, Self)"),
    ("__len__(cls)", "size", "int: len(Self)\nbool: not Self"),
    ("__bool__(cls)", "bool", "T: <T> if Self else <T>"),
    ("__iter__(cls)", "iter[T]", "items[T]: Self"),
    ("__contains__(cls, <+E>)", "bool", "bool: <E> in Self"),
    ("__repr__(cls)", "str", "str: `str repr format`(Self)"),
    ("__add__(cls, <+E>)", "T", "T: Self + <E>"),
    ("__neg__(cls)", "T", "T: -Self"),
    ("describe(cls)", "T", "T: Self.describe()\nbool: hasattr(Self(), 'describe')"),
)


@definition("protocols", 1, nested=0)
def metaclass(b: PythonBuilder) -> str:
    """The hooks give constants, since Python does not say how often it calls most of them."""
    name, meta, methods = b.name("Kind"), b.name("Meta"), []
    kinds = {letter: b.kind(letter) for letter in "TE"}
    for hook in b.rng.sample(METACLASS_HOOKS, 2):
        header, returns, uses = (substituted(text, kinds) for text in hook)
        with b.scope():
            header = b.header(f"def {header}")
        methods.append(suite(header, f"return {b.literal(returns)}"))
        b.learn(uses.replace("Self", name))
    return f"{suite(f'class {meta}(type)', *methods)}\n{suite(f'class {name}(metaclass={meta})')}"
