"""What may change between two calls, beside all that a statement can do."""

from ..productions import table

PRODUCTIONS = table(
    "changes",
    """
    change: <=T> = <T>
    change: <=T> = <T>
    change: <=T> = copy.`copy deepcopy`(<it>)
    change: <=M> = <@M>
    change: <=fn[T,U]> = <fn[T,U]>
    change: <=module> = <module>
    change: <=int> = <it> `+ * -` `1 2 3`
    change: <=int> = `float bool`(<it>)
    change: <=float> = -<it>
    change: <=float> = int(<it>)
    change: <=bool> = not <it>
    change: <=bool> = int(<it>)
    change: <=list[T]> = `tuple collections.deque`(<it>)
    change: <=tuple[T]> = list(<it>)
    change: <=deque[T]> = collections.deque(<it>, `None 2 5`)
    change: <=dict[K,T]> = dict(reversed(<it>.items()))
    change: <=dict[K,T]> = `dict collections.OrderedDict`(<it>)
    change: <=set[O]> = frozenset(<it>)
    change: <=tensor> = <it>.detach().`double half long`()
    change: <=tensor> = <it>.detach()[`None 0 :1`]
    change: <=tensor> = torch.stack([<it>.detach()] * `2 3 4`)
    change: <=tensor> = torch.stack([<it>.detach()] * 2, -1)[..., `0 1`]
    change: <=tensor> = <it>.detach().sum().expand(3)
    change: <=tensor> = <it>.detach().requires_grad_(not <it>.requires_grad)
    change: <=tensor> = nn.Parameter(<it>.detach())
    change: <=tensor> = <@tensor>[...]
    change: <@tensor>.`unsqueeze_(0) requires_grad_()`
    change: <@tensor>.data = <it>.detach().double()
    change: <=kind> = <kind>
    change: <=span> = <span>
    change: <=slice> = <slice>
    change: <=error> = <error>
    change: <=number> = <number>
    change: <=view[T]> = <view[T]>
    change: <=iter[T]> = <iter[T]>
    change: <=array> = <it>.astype(np.`float32 int32 float64`)
    """,
)
