"""Iterators, comprehensions and functions as values. An endless iterator is always cut short."""

from ..productions import table

ITERATORS = """
    iter[T]: iter(<items[T]>)
    iter[T]: reversed(<seq[T]>)
    iter[U]: map(<fn[T,U]>, <items[T]>)
    iter[N]: map(operator.`add sub`, <items[N]>, <items[N]>)
    iter[T]: filter(<fn[T,bool]>, <items[T]>)
    iter[E]: filter(None, <items[E]>)
    iter[tuple[T]]: zip(<items[T]>, <items[T]>)
    iter[tuple[T]]: zip(<items[T]>, <items[T]>, strict=<bool>)
    iter[tuple[T]]: zip(*<list[list[T]]>)
    iter[tuple[int]]: enumerate(<items[int]>, <int>)
    iter[int]: `iter reversed`(range(<int> % 5))
    iter[T]: iter(<@list[T]>.pop, None)
    items[int]: range(<size>)
    items[int]: range(<index>, <int> % 6, `1 2 -1`)
    items[int]: range(`4 6`)[<slice>]
    int: range(1, 9, <small>).`index count __getitem__`(<int>)
    bool: <int> in range(<index>, 5, <small>)
    T: next(<iter[T]>)
    T: next(<iter[T]>, <T>)
    T: <iter[T]>.__next__()
    O: `min max`(<items[O]>, default=<O>)
    T: `min max`(<items[T]>, key=<fn[T,O]>)
    N: sum(<items[N]>, <N>)
    int: sum(<items[int]>)
    int: math.prod(<items[int]>)
    list[T]: sum(<items[list[T]]>, [])
    bool: `all any`(<items[E]>)
"""
COMPREHENSIONS = """
    list[U]: [<^U> for <+T> in <items[T]>]
    list[U]: [<^U> for <+T> in <items[T]> if <^bool>]
    list[U]: [<^U> for <+T> in <seq[T]> for <+int> in range(2)]
    list[U]: [<^U> for <+K>, <+T> in <dict[K,T]>.items()]
    list[U]: [<^U> for <+int>, <+T> in enumerate(<items[T]>)]
    list[U]: [each() for each in [lambda: <^U> for <+T> in <items[T]>]]
    iter[U]: (<^U> for <+T> in <items[T]>)
    iter[U]: (<^U> for <+T> in <items[T]> if <^bool>)
    set[O]: {<^O> for <+T> in <items[T]>}
    dict[K,U]: {<^K>: <^U> for <+T> in <items[T]>}
    dict[K,U]: {<^K>: <^U> for <+K>, <+T> in <dict[K,T]>.items() if <^bool>}
    bool: `all any`(<^bool> for <+T> in <items[T]>)
    tensor: sum((<^tensor> for <+T> in <items[T]>), <tensor>)
"""
ITERTOOLS = """
    iter[T]: itertools.chain(<items[T]>, <items[T]>)
    iter[T]: itertools.chain.from_iterable(<items[list[T]]>)
    iter[T]: itertools.islice(<items[T]>, <size>)
    iter[T]: itertools.islice(<items[T]>, <size>, `None 2 3`, <small>)
    iter[T]: itertools.islice(itertools.cycle(<items[T]>), <size>)
    iter[int]: itertools.islice(itertools.count(<int>, <int>), <size>)
    iter[T]: itertools.repeat(<T>, <index>)
    iter[T]: itertools.`takewhile dropwhile filterfalse`(<fn[T,bool]>, <items[T]>)
    iter[T]: itertools.compress(<items[T]>, <items[int]>)
    iter[T]: itertools.tee(<items[T]>)[`0 1`]
    iter[N]: itertools.accumulate(<items[N]>)
    iter[T]: itertools.accumulate(<items[T]>, lambda <+T>, <+T>: <^T>, initial=<T>)
    iter[U]: itertools.starmap(lambda <+T>, <+int>: <^U>, zip(<items[T]>, itertools.count()))
    iter[tuple[T]]: itertools.product(<items[T]>, <items[T]>)
    iter[tuple[T]]: itertools.product(<items[T]>, repeat=`0 1 2`)
    iter[tuple[T]]: itertools.`combinations permutations`(<items[T]>, `1 2`)
    iter[tuple[T]]: itertools.combinations_with_replacement(<items[T]>, 2)
    iter[tuple[T]]: itertools.pairwise(<items[T]>)
    iter[tuple[T]]: itertools.zip_longest(<items[T]>, <items[T]>, fillvalue=<T>)
    iter[O]: heapq.merge(sorted(<items[O]>), sorted(<items[O]>))
    list[list[T]]: [list(run) for _, run in itertools.groupby(<items[T]>, <fn[T,O]>)]
    list[O]: [key for key, _ in itertools.groupby(<items[O]>)]
"""
FUNCTIONS = """
    U: <fn[T,U]>(<T>)
    U: <fn[T,U]>(*[<T>])
    U: <fn[T,U]>.__call__(<T>)
    U: (lambda <+T>, <+int>=<int>: <^U>)(<T>)
    T: functools.reduce(lambda <+T>, <+U>: <^T>, <items[U]>, <T>)
    N: functools.reduce(operator.`add sub`, <items[N]>)
    fn[T,U]: functools.partial(lambda <+E>, <+T>: <^U>, <E>)
    fn[T,U]: functools.partial(<fn[T,U]>)
    fn[N,N]: functools.partial(operator.`add sub`, <N>)
    fn[N,N]: `abs operator.neg operator.pos`
    fn[O,str]: `str repr '{}!'.format`
    fn[list[T],int]: len
    fn[list[T],T]: operator.itemgetter(<index>)
    fn[int,T]: <seq[T]>.__getitem__
    fn[E,int]: <list[E]>.count
    fn[E,bool]: <list[E]>.__contains__
    fn[K,T]: <@dict[K,T]>.`pop __getitem__`
    fn[str,str]: operator.methodcaller(`'upper' 'strip'`)
    fn[int,int]: operator.attrgetter('real')
    fn[tensor,tensor]: `torch.relu torch.Tensor.abs torch.ops.aten.neg nn.functional.relu`
    fn[tensor,tensor]: functools.partial(torch.clamp, min=<int>)
    fn[tensor,tensor]: <tensor>.`add sub maximum`
    fn[tensor,tensor]: <module>
"""
TREES = """
    list[U]: pytree.tree_map(<fn[N,U]>, <list[N]>)
    dict[O,U]: pytree.tree_map(<fn[N,U]>, <dict[O,N]>)
    list[N]: pytree.tree_leaves([<seq[N]>, <dict[O,N]>])
    T: pytree.tree_map_only(torch.Tensor, <fn[tensor,tensor]>, <T>)
    T: pytree.tree_unflatten(*pytree.tree_flatten(<T>))
"""
PRODUCTIONS = [
    *table("iterators", ITERATORS),
    *table("comprehensions", COMPREHENSIONS),
    *table("itertools", ITERTOOLS),
    *table("functions", FUNCTIONS),
    *table("trees", TREES),
]
