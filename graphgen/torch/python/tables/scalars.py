"""Numbers, text, truth, reflection and random numbers."""

from ..productions import table

NUMBERS = """
    int: <int> `+ - + - & | ^` <int>
    int: <int> `* * // % << >> **` <small>
    int: <int> `// %` <int>
    int: `- + ~`<int>
    int: `abs int round hash operator.index operator.neg operator.invert`(<int>)
    int: `int round math.floor math.ceil math.trunc`(<float>)
    int: `min max math.gcd math.lcm operator.add operator.sub operator.xor`(<int>, <int>)
    int: `operator.mul operator.floordiv operator.mod operator.lshift`(<int>, `1 2 3`)
    int: pow(<int>, <small>, `5 7 -3`)
    int: round(<int>, `-1 0 1`)
    int: <int>.`bit_length() bit_count() real numerator conjugate() __abs__() __index__()`
    int: <int>.`__add__ __rsub__ __and__`(<int>)
    int: math.`isqrt factorial`(<size>)
    int: math.`comb perm`(<size>, <small>)
    int: <bool> `+ - * &` <int>
    int: int(<bool>)
    index: <@int> % 3 - 1
    index: `True False torch.tensor(1) torch.tensor(-1)`
    size: <@int> % 4
    small: <@int> % 3 + 1
    tuple[int]: divmod(<int>, <int>)
    tuple[int]: <float>.as_integer_ratio()
    float: <float> `+ - *` <float>
    float: <float> `+ - *` <int>
    float: <int> `+ - *` <float>
    float: <float> `/ // %` `2 4 -2 0.5`
    float: <int> / `2 4 -8`
    float: `float math.fabs`(<int>)
    float: `abs float operator.neg operator.pos`(<float>)
    float: `min max math.copysign`(<float>, <float>)
    float: math.`fmod remainder ldexp pow`(<float>, `1 2`)
    float: math.fsum(<items[float]>)
    float: (complex(<float>, <int>) `+ * -` `1j 2`).`real imag conjugate().imag`
    tuple[float]: math.modf(<float>)
    bool: math.`isfinite isnan isinf`(<float>)
    bool: <float>.is_integer()
    bool: <int> `< <= == != > >=` <float>
    any: `min max operator.add divmod`(<int>, <float>)
    any: `min max operator.or_ operator.mul`(<bool>, <int>)
    do: <=int> `+= -= |= &= ^=` <int>
    do: <=int> `*= //= %= <<= >>= **=` <small>
    do: <=float> `+= -=` <float>
    do: <=float> `*= /= //=` 2
"""
LOGIC = """
    bool: <O> `< <= > >=` <O>
    bool: <int> `< <= ==` <int> `< <= !=` <int>
    bool: <E> `== !=` <E>
    bool: <E> `== !=` <F>
    bool: operator.`eq ne lt ge`(<O>, <O>)
    bool: not <E>
    bool: `bool operator.truth operator.not_`(<E>)
    bool: <bool> `and or & | ^` <bool>
    bool: (<@M> is <M>) `== !=` <bool>
    bool: <T> is `None ...`
    E: <E> `and or` <E>
    T: <T> if <bool> else <T>
    do: <=T> = <T>
    do: <=T>, <=T> = <T>, <it>
    do: assert <bool>, <str>
"""
TEXT = """
    str: <str> + <str>
    str: <str> * <small>
    str: <str>[<slice>]
    str: <str>[<index>]
    str: <str>.`upper lower strip title swapcase capitalize`()
    str: <str>.`removeprefix removesuffix lstrip rstrip`(<str>)
    str: <str>.`zfill ljust center`(<size>)
    str: <str>.replace(<str>, <str>)
    str: <str>.join(<items[str]>)
    str: `str repr ascii format`(<O>)
    str: `str repr`(<seq[O]>)
    str: `str repr`(<dict[O,int]>)
    str: `bin hex oct`(<int>)
    str: chr(97 + <int> % 26)
    str: format(<int>, `'03d' '+' 'x' '>4' '.1f'`)
    str: `'{}-{}' '{1}{0!r}' '{!s:>3}{}'`.format(<O>, <O>)
    str: '{a}:{b!r}'.format(a=<O>, b=<O>)
    str: `'%s,%r' '%r%3s'` % (<O>, <O>)
    str: f"{<@O>}-{<@O>`!r !s !r:>4`}"
    str: f"{<@list[O]>}"
    str: f"{<@N>`:>4 :+ :.1f = :{3}`}"
    str: `'%d' '%5.1f' '%x' '%c'` % <int>
    str: '%(a)s' % <dict[str,O]>
    str: `'{0[0]}' '{}' '{!r:>9}'`.format(<seq[O]>)
    str: '{a}'.format_map(<dict[str,O]>)
    str: '{}{}'.format(*<items[O]>)
    str: <str>.translate(str.maketrans('ab', 'ba'))
    str: str(<bytes>, 'ascii')
    str: <bytes>.`decode hex`()
    str: re.sub(`'a' '[ab]+'`, 'c', <str>)
    int: len(<str>)
    int: <str>.`count find rfind index`(<str>)
    int: `ord int`(<str>)
    int: int.from_bytes(<bytes>[:2], `'big' 'little'`)
    bool: <str> in <str>
    bool: <str>.`startswith endswith`(<str>)
    bool: <str>.`isdigit isalpha islower isidentifier`()
    list[str]: <str>.`split rsplit`(`',' 'a'`)
    tuple[str]: <str>.`partition rpartition`(`',' 'a'`)
    items[str]: <str>
    items[int]: <bytes>
    bytes: <str>.encode()
    bytes: `bytes bytearray`(<bytes>)
    bytes: bytearray(<bytes>) + <bytes>
    bytes: `bytes bytearray`(<items[int]>)
    bytes: <bytes>.join([<bytes>, <bytes>])
    bytes: <bytes>[<slice>]
    int: <bytes>[<index>]
    int: <bytes>.`find count`(<bytes>)
    bool: <bytes> `in < ==` <bytes>
    bytes: <bytes>.`upper strip`() * <small>
    bytes: struct.pack('h', <int>)
    do: <=str> += <str>
    do: <=bytes> += <bytes>
    do: <@bytes>.`append remove`(`97 98`)
    do: <@bytes>[<index>] = 99
    do: <@bytes>[<slice>] = <bytes>
    do: <@bytes>.`reverse clear pop`()
    do: <@bytes>.extend(<bytes>[:])
"""
REFLECTION = """
    bool: isinstance(<T>, `int float str list tuple dict torch.Tensor (int,str) int|float object`)
    bool: isinstance(<T>, collections.abc.`Sequence Mapping Iterable Hashable Sized MutableSet`)
    bool: isinstance(<iter[T]>, collections.abc.`Iterator Iterable Sized`)
    bool: issubclass(type(<T>), `int list dict tuple`)
    bool: type(<T>) `is ==` type(<U>)
    bool: callable(<T>)
    bool: callable(<fn[int,T]>)
    bool: hasattr(<T>, `'__len__' '__iter__' 'append' 'shape' 'keys' 'a' '__dict__' '__add__'`)
    bool: hash(<K>) == hash(<K>)
    bool: id(<@M>) == id(<@M>)
    str: type(<T>).__name__
    str: <T>.__class__.`__name__ __qualname__`
    E: type(<@E>)(<it>)
    T: copy.`copy deepcopy`(<T>)
    T: typing.cast(int, <T>)
    T: types.SimpleNamespace(a=<T>).a
    T: getattr(<int>, 'missing', <T>)
    any: types.SimpleNamespace(a=<T>, b=<U>)
    any: <slice> == <slice>
    any: range(<int>, <int>, <small>)[<slice>]
    any: complex(<float>, <int>) `== + *` <int>
    any: <E>.`__eq__ __ne__`(<F>)
    any: type(<T>).`__module__ __bases__ __mro__[-1]`
    bool: `'append' 'keys' '__len__'` in dir(<E>)
    str: sys.intern(str(<str>))
    any: <slice>.`start stop step indices(3)`
"""
# Mostly errors, which the program must be able to catch.
MISUSE = """
    any: <E> `+ - * < & //` <F>
    any: `len abs int float list tuple dict sum max sorted next`(<seq[O]>)
    any: `len abs int float list dict sum min range round`(<O>)
    any: <E>[<F>]
    any: <E>.missing
    any: {<E>: 1}
    any: <O>()
    any: <E> in <F>
    any: operator.setitem(<E>, <O>, <F>)
    any: operator.delitem(<E>, <O>)
"""
RANDOM = """
    int: random.randint(0, <small>)
    int: random.randrange(`3 5`)
    int: random.Random(<size>).`randint randrange`(0, 9)
    bool: random.random() < 0.5
    bool: random.uniform(-1, 1) > 0
    T: random.choice(<seq[T]>)
    list[T]: random.sample(<list[T]>, <small>)
    list[T]: random.Random(<size>).sample(<list[T]>, <small>)
    int: <@rng>.`randint randrange`(0, 9)
    bool: <@rng>.random() < 0.5
    T: <@rng>.choice(<list[T]>)
    do: <@rng>.shuffle(<@list[T]>)
    do: <@rng>.seed(<size>)
    do: <@rng>.setstate(<rng>.getstate())
    do: random.shuffle(<@list[T]>)
    do: random.seed(<size>)
"""
PRODUCTIONS = [
    *table("numbers", NUMBERS),
    *table("logic", LOGIC),
    *table("text", TEXT),
    *table("reflection", REFLECTION),
    *table("misuse", MISUSE),
    *table("random", RANDOM),
    *table("random", "rng: random.Random(<size>)", is_literal=True),
]
