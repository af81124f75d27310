"""The values in which every recursion ends. Floats are dyadic, so that sums are exact."""

from ..productions import table

PRODUCTIONS = table(
    "literals",
    """
    int: `0 1 1 2 2 3 4 5 7 -1 -2 -3`
    small: `1 2 2 3`
    size: `0 1 2 3 4`
    index: `0 0 0 1 1 -1 -1 -2 2`
    float: `0.0 -0.0 0.5 1.0 1.5 2.0 -0.25 -2.5`
    bool: `True False`
    str: `'a' 'b' 'c' 'ab' 'a' 'b' '' 'B,a' '12'`
    bytes: `b'a' b'ab' b'' b'12'`
    tensor: torch.tensor([`1.0 2.0 -1.0`, `0.0 3.0 -2.0`, `4.0 1.0`])
    tensor: torch.`ones arange`(3)
    array: np.array([`1 2 -1.0`, `0 3`, `4 1 2.0`])
    module: nn.`ReLU Identity ReLU6 Hardtanh`()
    error: `ValueError KeyError IndexError ArithmeticError`(<int>)
    context: contextlib.nullcontext()
    slice: slice(`None None 0 1 -1 -2`, `None None 1 2 -1 9`, `None None None 2 -1 -2`)
    list[T]: [<T>, <T>]
    list[T]: [<T>, <T>, <T>]
    list[O]: [<O>, <O>, <O>, <O>]
    tuple[T]: (<T>, <T>)
    tuple[T]: (<T>, <T>, <T>)
    deque[T]: collections.deque([<T>, <T>])
    deque[T]: collections.deque([<T>, <T>, <T>], `maxlen=3 4 maxlen=2`)
    set[O]: {<O>, <O>}
    set[O]: {<O>, <O>, <O>}
    dict[K,T]: {<K>: <T>}
    dict[K,T]: {<K>: <T>, <K>: <T>}
    dict[K,T]: {<K>: <T>, <K>: <T>, <K>: <T>}
    dict[K,T]: collections.OrderedDict({<K>: <T>, <K>: <T>})
    dict[K,int]: collections.defaultdict(int, {<K>: <int>, <K>: <int>})
    dict[K,list[T]]: collections.defaultdict(list, {<K>: <list[T]>})
    iter[T]: iter(<list[T]>)
    fn[T,U]: lambda <+T>: <^U>
    seq[T]: <list[T]>
    seq[T]: <list[T]>
    seq[T]: <tuple[T]>
    seq[T]: <deque[T]>
    items[T]: <seq[T]>
    items[T]: <iter[T]>
    """,
    is_literal=True,
)
