"""Lists, tuples, deques, dicts and sets. A set is only ever read in sorted order."""

from ..productions import table

SEQUENCES = """
    T: <seq[T]>[<index>]
    T: <seq[T]>[<int>]
    T: operator.getitem(<seq[T]>, <index>)
    T: operator.itemgetter(<index>)(<seq[T]>)
    T: <seq[T]>.__getitem__(<index>)
    int: `len operator.length_hint`(<seq[T]>)
    int: <seq[T]>.__len__()
    int: <seq[E]>.`count index`(<E>)
    int: <seq[E]>.index(<E>, <index>, <int>)
    int: operator.`countOf indexOf`(<seq[E]>, <E>)
    bool: <E> in <items[E]>
    bool: <E> not in <seq[E]>
    bool: bool(<seq[T]>)
    bool: <list[O]> `< <= > >=` <list[O]>
    bool: <seq[E]> `== !=` <seq[E]>
    tuple[T]: tuple(<items[T]>)
    tuple[T]: <tuple[T]> + <tuple[T]>
    tuple[T]: <tuple[T]> * <index>
    tuple[T]: <tuple[T]>[<slice>]
    tuple[T]: (*<items[T]>, <T>)
    tuple[T]: operator.itemgetter(<index>, <index>)(<seq[T]>)
    do: <=tuple[T]> += <tuple[T]>
"""
LISTS = """
    list[T]: list(<items[T]>)
    list[T]: []
    list[T]: <list[T]> + <list[T]>
    list[T]: <list[T]> * <index>
    list[T]: <small> * <list[T]>
    list[T]: <list[T]>[<slice>]
    list[T]: <list[T]>[<int>:]
    list[T]: <list[T]>[:<int>]
    list[T]: <list[T]>.copy()
    list[T]: [<T>, *<items[T]>, *<items[T]>]
    list[T]: operator.`concat iconcat iadd`(<@list[T]>, <list[T]>)
    list[O]: sorted(<items[O]>, reverse=<bool>)
    list[T]: sorted(<items[T]>, key=<fn[T,O]>, reverse=<bool>)
    list[O]: heapq.`nsmallest nlargest`(<size>, <items[O]>)
    list[int]: sorted(<items[int]>, key=functools.cmp_to_key(operator.sub))
    int: bisect.`bisect_left bisect_right`(sorted(<list[O]>), <O>)
    T: <@list[T]>.pop()
    T: <@list[T]>.pop(<index>)
    O: heapq.heappop(<@list[O]>)
    O: heapq.`heappushpop heapreplace`(<@list[O]>, <O>)
    do: <@list[T]>.append(<T>)
    do: list.append(<@list[T]>, <T>)
    do: <@list[T]>.extend(<seq[T]>)
    do: <@list[T]>.extend(<^T> for <+U> in <seq[U]>)
    do: <@list[T]>.insert(<int>, <T>)
    do: <@list[E]>.remove(<E>)
    do: <@list[T]>.`reverse reverse clear`()
    do: <@list[O]>.sort(reverse=<bool>)
    do: <@list[T]>.sort(key=<key[T]>, reverse=<bool>)
    do: <@list[T]>[<index>] = <T>
    do: <@list[N]>[<index>] `+= -=` <N>
    do: <@list[T]>[<slice>] = <items[T]>
    do: <@list[T]>[<index>], <it>[<index>] = <it>[<index>], <T>
    do: <@list[T]>.`__setitem__ insert`(<index>, <T>)
    do: <@list[T]>.__init__(<tuple[T]>)
    do: del <@list[T]>[<index>]
    do: del <@list[T]>[<slice>]
    do: <=list[T]> += <seq[T]>
    do: <=list[T]> *= <index>
    do: heapq.heapify(<@list[O]>)
    do: heapq.heappush(<@list[O]>, <O>)
"""
DEQUES = """
    deque[T]: collections.deque(<items[T]>)
    deque[T]: collections.deque(<items[T]>, maxlen=<size>)
    deque[T]: <deque[T]>.`copy __copy__`()
    deque[T]: <deque[T]> + <deque[T]>
    deque[T]: <deque[T]> * <small>
    any: <deque[T]>.maxlen
    bool: <deque[O]> `< >= ==` <deque[O]>
    T: <@deque[T]>.`pop popleft`()
    do: <@deque[T]>.`append appendleft`(<T>)
    do: <@deque[T]>.`extend extendleft`(<items[T]>)
    do: <@deque[T]>.rotate(<int>)
    do: <@deque[T]>.`rotate reverse clear`()
    do: <@deque[T]>.insert(<int>, <T>)
    do: <@deque[E]>.remove(<E>)
    do: <@deque[T]>[<index>] = <T>
    do: del <@deque[T]>[<index>]
    do: <=deque[T]> += <seq[T]>
    do: <=deque[T]> *= <index>
"""
DICTS = """
    dict[K,T]: {}
    dict[K,T]: `dict collections.OrderedDict`(<dict[K,T]>)
    dict[K,T]: `dict collections.OrderedDict`(zip(<items[K]>, <items[T]>))
    dict[K,T]: `dict collections.OrderedDict`.fromkeys(<items[K]>, <T>)
    dict[K,T]: collections.defaultdict(lambda: <T>, <dict[K,T]>)
    dict[K,T]: dict(reversed(<dict[K,T]>.items()))
    dict[K,T]: <dict[K,T]>.copy()
    dict[K,T]: <dict[K,T]> | <dict[K,T]>
    dict[K,T]: {**<dict[K,T]>, <K>: <T>, **<dict[K,T]>}
    dict[K,T]: types.MappingProxyType(<dict[K,T]>)
    dict[K,T]: dict(collections.ChainMap(<dict[K,T]>, <dict[K,T]>))
    dict[str,T]: dict(<dict[str,T]>, a=<T>, c=<T>)
    dict[int,T]: dict(enumerate(<items[T]>, <size>))
    dict[K,int]: collections.Counter(<items[K]>)
    T: <dict[K,T]>[<K>]
    T: <dict[K,T]>.get(<K>, <T>)
    T: dict.get(<dict[K,T]>, <K>, <T>)
    T: <@dict[K,T]>.`pop setdefault`(<K>, <T>)
    T: <@dict[K,T]>.pop(<K>)
    T: <@dict[K,T]>.popitem()[1]
    K: <@dict[K,T]>.popitem(last=<bool>)[0]
    int: len(<dict[K,T]>)
    int: len(<dict[K,T]>.`keys values items`())
    bool: <K> in <dict[K,T]>
    bool: (<K>, <E>) in <dict[K,E]>.items()
    bool: <E> in <dict[K,E]>.values()
    bool: <dict[K,E]> `== !=` <dict[K,E]>
    bool: <dict[K,int]>.`keys items`() `== <= >` <dict[K,int]>.`keys items`()
    bool: <dict[K,T]>.keys().isdisjoint(<seq[K]>)
    set[O]: <dict[O,T]>.keys() `& | - ^` <set[O]>
    view[K]: <dict[K,T]>.keys()
    view[T]: <dict[K,T]>.values()
    list[T]: list(<@view[T]>)
    int: len(<@view[T]>)
    items[K]: <dict[K,T]>
    items[T]: <dict[K,T]>.values()
    iter[K]: `iter reversed`(<dict[K,T]>)
    iter[T]: `iter reversed`(<dict[K,T]>.values())
    any: list(<dict[K,T]>.items())
    any: <dict[K,T]>.get(<K>)
    do: <@dict[K,T]>[<K>] = <T>
    do: <@dict[K,N]>[<K>] += <N>
    do: <@dict[K,list[T]]>[<K>].append(<T>)
    do: <@dict[K,list[T]]>.setdefault(<K>, []).append(<T>)
    do: <@dict[K,T]>.update(<dict[K,T]>)
    do: <@dict[K,T]>.update([(<K>, <T>), (<K>, <T>)])
    do: <@dict[str,T]>.update(b=<T>, a=<T>)
    do: <@dict[K,T]>.move_to_end(next(`iter reversed`(<it>)), last=<bool>)
    do: <@dict[K,T]>[next(iter(<it>))] = <it>.pop(next(iter(<it>)))
    do: <@dict[K,T]>.clear()
    do: dict.__setitem__(<@dict[K,T]>, next(iter(<it>)), <T>)
    do: del <@dict[K,T]>[<K>]
    do: del <@dict[K,T]>[next(iter(<it>))]
    do: <=dict[K,T]> |= <dict[K,T]>
"""
SETS = """
    set[O]: `set set frozenset`(<items[O]>)
    set[O]: `set frozenset`(<set[O]>)
    set[O]: <set[O]> `& | - ^` <set[O]>
    set[O]: <set[O]>.`union intersection difference symmetric_difference`(<items[O]>)
    set[O]: <set[O]>.`union intersection difference`(<set[O]>, <seq[O]>)
    set[O]: <set[O]>.copy()
    set[O]: {*<items[O]>, <O>}
    list[O]: sorted(<set[O]>)
    O: `min max`(<set[O]>)
    int: len(<set[O]>)
    int: sum(<set[int]>)
    int: len({<@tensor>, <@tensor>})
    bool: <O> in <set[O]>
    bool: <set[O]> `< <= == != >= >` <set[O]>
    bool: <set[O]>.`issubset issuperset isdisjoint`(<seq[O]>)
    do: <@set[O]>.`add add discard remove`(<O>)
    do: <@set[O]>.`update difference_update intersection_update`(<items[O]>)
    do: <@set[O]>.`update difference_update symmetric_difference_update`(<set[O]>)
    do: <@set[O]>.clear()
    do: <=set[O]> `|= &= -= ^=` <set[O]>
"""
# A list looks empty while it is sorted, which is CPython's own affair. These keys read nothing.
KEYS = """
    key[O]: `str repr`
    key[int]: `abs operator.neg bool`
    key[str]: `len str.lower`
    key[T]: lambda _: 0
"""
PRODUCTIONS = [
    *table("sequences", SEQUENCES),
    *table("lists", LISTS),
    *table("deques", DEQUES),
    *table("dicts", DICTS),
    *table("sets", SETS),
    *table("literals", KEYS, is_literal=True),
]
