"""Python's other objects: errors, functions, types, ranges, counters and the like, as values."""

from ..productions import table

# Only errors that the program made are looked into, since Python's own have no fixed words.
ERRORS = """
    error: type(<@error>)(<O>, <int>)
    error: `StopIteration AssertionError TypeError AttributeError OSError`(<O>)
    error: `ValueError KeyError StopIteration`()
    error: <error>.with_traceback(None)
    error: copy.copy(<error>)
    error: uncompiled(<error>)
    str: `str repr`(`ValueError KeyError OSError StopIteration`(<O>))
    str: `str repr`(`ValueError KeyError OSError`(<int>, <O>))
    bool: isinstance(<error>, `LookupError Exception (KeyError,OSError)`)
    bool: <@error> `is ==` <@error>
    any: <error>.`args __suppress_context__ __dict__`
    kind: type(<error>.`__cause__ __context__`)
    any: getattr(<error>, `'note' '__notes__' 'value' 'errno'`, None)
    any: StopIteration(<T>).value
    any: `AttributeError ImportError NameError`('a', name=<str>).name
    any: OSError(<size>, <str>).`errno strerror args`
    any: ExceptionGroup('a', [<error>, <error>]).`exceptions message split(KeyError)`
    do: <@error>.add_note(<str>)
    do: <@error>.`note args` = <tuple[O]>
    do: <@error>.`__cause__ __context__` = <error>
    do: <@error>.__suppress_context__ = <bool>
    do: <@error>.__init__(<O>)
"""
CALLABLES = """
    fn[T,U]: staticmethod(<fn[T,U]>)
    fn[T,U]: types.MethodType(lambda <+E>, <+T>: <^U>, <E>)
    fn[T,U]: (lambda <+E>, <+T>: <^U>).__get__(<E>)
    fn[T,U]: functools.wraps(<fn[T,U]>)(lambda <+T>: <^U>)
    fn[T,U]: functools.partial(functools.partial(lambda <+E>, <+T>, b: <^U>, b=<F>), <E>)
    fn[T,U]: `copy.copy copy.deepcopy torch.compiler.disable`(<fn[T,U]>)
    fn[T,U]: <fn[T,U]>.__call__
    fn[K,T]: <dict[K,T]>.get
    fn[O,bool]: <set[O]>.__contains__
    fn[int,int]: <int>.`__add__ __rsub__ __mul__`
    fn[list[T],list[T]]: `list list.copy copy.copy`
    U: operator.call(<fn[T,U]>, <T>)
    U: property(<fn[T,U]>).`__get__ fget`(<T>)
    U: `staticmethod classmethod`(<fn[T,U]>).__func__(<T>)
    bool: <@fn[T,U]> `is == !=` <@fn[T,U]>
    bool: <@fn[T,U]> in `{<it>} [<it>] {<it>:1}`
    bool: <@list[T]>.append == <@list[T]>.append
    bool: inspect.`isfunction ismethod isbuiltin isclass isgeneratorfunction`(<@fn[T,U]>)
    bool: isinstance(<@fn[T,U]>, `types.FunctionType functools.partial collections.abc.Callable`)
    any: getattr(<@fn[T,U]>, `'note' '__name__' '__qualname__' '__module__' '__self__'`, None)
    any: getattr(<@fn[T,U]>, `'args' 'keywords' '__defaults__' '__annotations__'`, None)
    any: functools.partial(max, <T>, b=<U>).`args keywords`
    do: <@fn[T,U]>.keywords['b'] = <E>
"""
TYPES = """
    kind: type(<T>)
    kind: <T>.__class__
    kind: <kind>.`__mro__[0] __base__ __bases__[0] mro()[-1]`
    bool: isinstance(<T>, <kind>)
    bool: isinstance(<T>, (<kind>, (<kind>, type(None))))
    bool: isinstance(<T>, <kind> | <kind>)
    bool: isinstance(<kind>, `type abc.ABCMeta`)
    bool: isinstance(<T>, numbers.`Number Real Integral`)
    bool: isinstance(<T>, collections.abc.`Reversible Container MutableSequence Set Callable`)
    bool: issubclass(<kind>, <kind>)
    bool: issubclass(<kind>, collections.abc.`Sequence Mapping Hashable Iterable`)
    bool: <kind> `is == !=` <kind>
    bool: <kind> in `(int,str) {list,dict} {float:1}`
    bool: hasattr(<kind>, `'append' '__len__' '__name__' 'a'`)
    bool: <kind>.__hash__ is None
    str: `str repr`(<kind>)
    str: <kind>.`__name__ __qualname__ __module__`
    str: type(<@view[T]>).__name__
    any: <kind>()
    any: typing.`get_args get_origin`(`list typing.List typing.Optional`[<kind>])
"""
COUNTERS = """
    dict[K,int]: <counter[K]>
    counter[K]: <counter[K]> `+ - & |` <counter[K]>
    counter[K]: `+ -`<counter[K]>
    counter[K]: <counter[K]>.copy()
    iter[K]: <counter[K]>.elements()
    int: <counter[K]>[<K>]
    int: <counter[K]>.total()
    bool: <counter[K]> `== <= >` <counter[K]>
    any: <counter[K]>.most_common(<size>)
    do: <@counter[K]>.`update subtract`(<items[K]>)
    do: <@counter[K]>[<K>] `+= -=` <int>
    do: del <@counter[K]>[<K>]
    do: <=counter[K]> `+= -= &= |=` <counter[K]>
    dict[K,T]: collections.ChainMap(<dict[K,T]>, <dict[K,T]>)
    dict[K,T]: collections.UserDict(<dict[K,T]>)
    list[T]: collections.UserList(<items[T]>)
"""
NAMESPACES = """
    space[T]: types.SimpleNamespace(**<dict[str,T]>)
    space[T]: copy.`copy deepcopy`(<space[T]>)
    T: <space[T]>.`a b`
    T: getattr(<space[T]>, <str>, <T>)
    dict[str,T]: vars(<space[T]>)
    dict[str,T]: <space[T]>.__dict__
    bool: <space[E]> `== !=` <space[E]>
    bool: hasattr(<space[T]>, <str>)
    str: repr(<space[O]>)
    do: <@space[T]>.`a b c` = <T>
    do: <@space[N]>.a += <N>
    do: setattr(<@space[T]>, <str>, <T>)
    do: del <@space[T]>.`a b`
    do: <@space[T]>.__dict__ = <dict[str,T]>
"""
RANGES = """
    items[int]: <span>
    span: <span>[<slice>]
    span: range(<int> % 4, <int> % 7)
    span: range(*<slice>.indices(<size>))
    int: <span>.`start stop step`
    int: <span>[<index>]
    int: `len sum min max`(<span>)
    int: <span>.`count index`(<N>)
    bool: <N> in <span>
    bool: <span> `== !=` <span>
    bool: bool(<span>)
    iter[int]: reversed(<span>)
    str: repr(<span>)
    slice: slice(<int>, `None 2 -1`)
    slice: slice(<index>)
    str: repr(<slice>)
    tensor: torch.arange(6.0)[<slice>].sum()
"""
OTHER_NUMBERS = """
    number: <number> `+ - *` <number>
    number: <number> `+ - *` <int>
    number: <float> `+ - *` <number>
    number: <number> `/ **` 2
    number: `- +`<number>
    number: <number>.conjugate()
    any: <number>.`real imag`
    any: `int float complex round bool str`(<number>)
    bool: <number> `== !=` <N>
    do: <=number> `+= *=` <int>
    bool: <N> `< >= == !=` float(`'inf' '-inf' 'nan'`)
    any: str(`min max`(float(`'inf' 'nan'`), <float>))
    float: round(<float>, `0 1 -1`)
    float: float(<str>)
    float: float.fromhex(<float>.hex())
    float: math.`sqrt hypot`(<small> ** 2)
    float: <float> `// %` <float>
    float: `2 0.5 -2.0` ** <index>
    int: int(<str>, `2 10 16`)
    int: math.`gcd lcm`(*<seq[int]>)
    int: math.prod(<items[int]>, start=<int>)
    any: math.frexp(<float>)
    any: `round divmod pow`(<N>, <index>)
    any: `min max`(<int>, <float>, <bool>)
    any: <int>.`as_integer_ratio() denominator imag to_bytes(2,'big',signed=True)`
    any: `- + ~`<bool>
    any: `abs round int float hash`(<bool>)
    bool: math.isclose(<float>, <int>, abs_tol=0.5)
    bool: <float> in <seq[float]>
"""
VIEWS = """
    dict[K,T]: dict(<pairs[K,T]>)
    dict[K,T]: <pairs[K,T]>.mapping
    int: len(<pairs[K,T]>)
    any: list(`iter reversed`(<pairs[K,T]>))
    any: sorted(<pairs[O,int]> `& | - ^` <pairs[O,int]>)
    bool: <pairs[K,int]> `== <= >` <pairs[K,int]>
    bool: <E> in <pairs[K,E]>
    bool: <E> in <@view[E]>
    bool: bool(<@view[T]>)
    str: repr(<pairs[O,int]>)
    iter[T]: `iter reversed`(<@view[T]>)
    view[T]: uncompiled(<@view[T]>)
    set[O]: <seq[O]> `& | - ^` <dict[O,T]>.keys()
    any: getattr(<dict[K,T]>, 'default_factory', 0) is None
    do: <@dict[K,int]>.default_factory = `None int`
    do: <@dict[K,T]>.__init__(<dict[K,T]>)
    do: <@dict[K,T]>.update(<pairs[K,T]>)
    do: <@dict[K,T]>.update((<^K>, <^T>) for <+U> in <seq[U]>)
    do: <=dict[K,T]> |= [(<K>, <T>)]
    do: <@set[O]>.__init__(<items[O]>)
    do: <@deque[T]>.__init__(<items[T]>, `None 2`)
    T: {1: <T>, <float>: <T>, <bool>: <T>}[1]
    T: {frozenset(<set[O]>): <T>}.get(frozenset(<set[O]>), <T>)
    T: {<@tensor>: <T>}.get(<@tensor>, <T>)
    any: list({<int>: 0, <float>: 1, <bool>: 2})
    bool: <set[O]> in {frozenset(<set[O]>)}
    bool: <@M> in [<@M>, <it>]
"""
# An iterator is read by more than one thing, or outlives a change to its container.
LIVE_ITERATORS = """
    bool: iter(<@iter[T]>) is <it>
    iter[T]: `iter reversed`(<@seq[T]>)
    iter[K]: iter(<@dict[K,T]>)
    iter[T]: (each for each in <@seq[T]>)
    iter[tuple[T]]: zip(<@iter[T]>, <it>)
    iter[tuple[int]]: enumerate(<@iter[int]>, start=<index>)
    iter[T]: itertools.chain(*itertools.tee(<items[T]>, <size>))
    iter[T]: itertools.islice(<@iter[T]>, <index>, None)
    iter[float]: itertools.islice(itertools.count(<float>, step=<float>), <size>)
    iter[T]: itertools.repeat(<T>, times=<size>)
    iter[N]: itertools.accumulate(<items[N]>, func=`max operator.sub`)
    iter[tuple[T]]: itertools.permutations(<items[T]>)
    iter[tuple[T]]: itertools.zip_longest(<@iter[T]>, <it>)
    iter[int]: iter(lambda: next(<@iter[int]>), <int>)
    any: [(key, next(run)) for key, run in itertools.groupby(<items[T]>, key=<fn[T,O]>)]
    any: `str repr`(itertools.`count repeat`(<int>))
    do: collections.deque(<@iter[T]>, maxlen=0)
"""
LITERALS = """
    kind: `int float bool str list tuple dict object torch.Tensor collections.OrderedDict`
    counter[K]: collections.Counter([<K>, <K>, <K>])
    space[T]: types.SimpleNamespace(a=<T>, b=<T>)
    span: range(`0 1 -2 5`, `0 3 4`, `1 1 2 -1`)
    number: `1j (1+2j) (-0.5-1j) fractions.Fraction(3,2) fractions.Fraction(-1,4)`
    pairs[K,T]: <dict[K,T]>.items()
    view[K]: <dict[K,int]>.keys()
    view[T]: <dict[str,T]>.values()
    bytes: bytearray(`b'ab' b'a12'`)
"""
PRODUCTIONS = [
    *table("errors", ERRORS),
    *table("callables", CALLABLES),
    *table("types", TYPES),
    *table("counters", COUNTERS),
    *table("namespaces", NAMESPACES),
    *table("ranges", RANGES),
    *table("other numbers", OTHER_NUMBERS),
    *table("views", VIEWS),
    *table("live iterators", LIVE_ITERATORS),
    *table("literals", LITERALS, is_literal=True),
]
