"""Tensors, arrays, modules and modes. All shapes broadcast, and all arithmetic is exact."""

from ..productions import table

TENSORS = """
    tensor: <tensor> `+ - *` <tensor>
    tensor: <tensor> `+ - *` <int>
    tensor: <tensor> `+ *` <float>
    tensor: <tensor> `+ *` <bool>
    tensor: <N> `+ - *` <tensor>
    tensor: <tensor> `/ // % **` 2
    tensor: `- +`<tensor>
    tensor: `abs torch.relu torch.sign torch.clone torch.ones_like`(<tensor>)
    tensor: <tensor>.`abs clone detach contiguous float double sum neg`()
    tensor: <tensor>.`flip cumsum`(-1)
    tensor: <tensor>.`add sub`(<tensor>, alpha=<int>)
    tensor: <tensor>.`clamp_min roll`(<int>)
    tensor: torch.`maximum minimum add`(<tensor>, <tensor>)
    tensor: torch.where(<tensor> `> <= ==` <N>, <tensor>, <N>)
    tensor: torch.stack(<list[tensor]>).sum(0)
    tensor: torch.`tensor as_tensor`([<N>, 1, 2.0])
    tensor: torch.`tensor as_tensor scalar_tensor`(<float>)
    tensor: torch.full((3,), <N>)
    tensor: <tensor>.new_`ones zeros`(3) + <N>
    tensor: <tensor>[`... None 0 -1 : [2,0,1]`]
    tensor: <tensor>[..., <int> % 3]
    tensor: <tensor>.`data real view(-1) to(torch.int64) type(torch.float64) mT`
    tensor: <tensor>.`to type_as expand_as`(<tensor>)
    tensor: <@tensor>.`add_ sub_ copy_`(<tensor>)
    list[tensor]: list(torch._foreach_`add mul`(<list[tensor]>, <int>))
    tuple[tensor]: <tensor>.`unbind(-1) split(1,-1) chunk(3,-1)`
    tuple[tensor]: <tensor>.`sort(stable=True) aminmax()`
    items[tensor]: <tensor>
    do: <@tensor>.`add_ sub_ mul_ fill_`(<int>)
    do: <@tensor>.`zero_ neg_ relu_ detach_ requires_grad_`()
    do: <@tensor>.addcmul_(<tensor>, <tensor>, value=<int>)
    do: <@tensor>[`... 0 -1 1:`] `= +=` <N>
    do: <@tensor>[<it> > <int>] = <int>
    do: <@tensor>.`data grad` = <it>.detach() + <int>
    do: <@tensor>.note = <E>
    do: del <@tensor>.note
    do: <@tensor>.`squeeze_() unsqueeze_(0) t_() as_strided_((2,),(2,))`
    do: <@tensor>.requires_grad = <bool>
    do: <@tensor>.grad = None
    do: <@tensor>.data.`add_ copy_`(<tensor>)
    do: torch.`add maximum`(<tensor>, <tensor>, out=<@tensor>)
    do: <=tensor> `+= -= *=` <N>
"""
METADATA = """
    int: <tensor>.`dim() ndim numel() size(-1) shape[0] stride(-1) element_size() storage_offset()`
    int: `len torch.numel`(<tensor>)
    int: <tensor>.shape.numel()
    int: int(<tensor>.`sum max`())
    float: float(<tensor>.detach().sum().item())
    list[float]: <tensor>.double().flatten().tolist()
    tuple[int]: <tensor>.`shape size() stride() shape[1:] shape[::-1]`
    tuple[int]: torch.Size(<seq[int]>)
    bool: <tensor>.`is_contiguous() is_floating_point() requires_grad is_leaf is_cuda is_sparse`
    bool: <tensor>.dtype `== != is` torch.`float32 float64 int64`
    bool: <tensor>.`shape dtype device` == <tensor>.`shape dtype device`
    bool: <tensor>.`grad grad_fn` is None
    bool: bool((<tensor> `> ==` <N>).`any all`())
    bool: <int> in <tensor>
    bool: torch.`is_tensor overrides.is_tensor_like`(<T>)
    bool: torch.equal(<tensor>, <tensor>)
    str: str(<tensor>.`dtype shape layout`)
    any: getattr(<tensor>, 'note', None)
    any: <tensor>.`sort(stable=True) aminmax()`
    any: <tensor>.sort(stable=True).`n_fields indices __len__() __getitem__(0)`
    any: <tensor>.shape `* + == <` `2 (1,) (3,)`
    any: <tensor>.shape.`index count`(<int>)
    any: <tensor>.`is_signed() dim_order() is_inference() is_neg()`
    any: `round bool float complex operator.index math.floor`(<tensor>.detach().long().sum())
    any: <tensor>.dtype.`itemsize is_floating_point is_signed to_real()`
    any: `min max sum sorted any`(<tensor>)
    any: torch.result_type(<tensor>, <N>)
    any: torch.finfo(<tensor>.dtype).`bits max eps`
    any: <tensor>.`dtype shape untyped_storage().size()`
"""
# What dynamo has a handler of its own for.
HANDLED = """
    int: torch.`sym_max sym_min`(<int>, <int>)
    int: torch.sym_int(<float>)
    int: torch.sym_ite(<int> > <int>, <int>, <int>)
    int: torch.ops.aten.`sym_size sym_stride`(<tensor>, 0)
    int: <tensor>.`get_device() nbytes itemsize nelement() untyped_storage().nbytes()`
    float: torch.sym_float(<int>)
    bool: torch.sym_not(<int> < <int>)
    bool: torch.`is_floating_point is_complex`(<tensor>)
    bool: torch.overrides.has_torch_function_`unary variadic`(<E>)
    bool: <tensor>.`is_complex() is_quantized is_nested is_meta retains_grad is_conj()`
    str: <tensor>.`type() device.type`
    tuple[int]: nn.modules.utils.`_pair _single _triple`(<int>)
    tuple[int]: torch.broadcast_shapes(<tensor>.shape, (<small>, 1))
    tuple[int]: <tensor>.shape + (<int>,)
    tuple[tensor]: torch.tensor_split(<tensor>, <small>)
    tuple[tensor]: torch.`max min`(<tensor>.cumsum(-1), -1)[:1]
    tuple[tensor]: torch.autograd.grad((<@tensor> * <N>).sum(), <it>)
    tensor: torch.`sort cummax`(<tensor>, -1).values
    tensor: <tensor>.new_tensor([<int>, 1, 2])
    tensor: <tensor>.new(<size>).zero_().sum()
    tensor: <tensor>.`T H`
    tensor: <tensor>.type(`torch.DoubleTensor 'torch.FloatTensor'`).to(<tensor>.device)
    tensor: torch.addcdiv(<tensor>, <tensor>, torch.full((3,), 2.0), value=<int>)
    tensor: nn.functional.one_hot(torch.tensor(<small>) - 1, 3)
    tensor: nn.Parameter(<@tensor>.detach(), requires_grad=<bool>) + 1
    tensor: torch.func.functional_call(<module>, {}, <tensor>)
    tensor: torch.jit.annotate(torch.Tensor, <tensor>)
    list[tensor]: list(torch._foreach_pow(2, [<tensor>.abs().clamp_max(3).floor()]))
    do: torch._foreach_lerp_([<@tensor>], [<tensor>], `0.5 1.0`)
    do: torch._check(<int> < 9999)
    do: <@tensor>.register_hook(lambda gradient: gradient * <small>)
    do: (<@tensor> * <int>).sum().backward()
    context: torch.fx.traceback.annotate({'part': <int>})
    context: torch.autograd.graph.disable_saved_tensors_hooks('none here')
    context: torch.nn.attention.sdpa_kernel(torch.nn.attention.SDPBackend.MATH)
"""
# Dynamo gives an array of rank 0 for a numpy scalar, by design. So each is made a Python number.
ARRAYS = """
    array: <array> `+ - *` <array>
    array: <array> `+ - *` <int>
    array: <array> `// % **` 2
    array: <array> * <float>
    array: np.`abs negative sign square cumsum sort copy zeros_like`(<array>)
    array: np.`maximum minimum add subtract`(<array>, <array>)
    array: np.where(<array> `> ==` <int>, <array>, <int>)
    array: np.`roll full_like`(<array>, <int>)
    array: np.clip(<array>, 0, <size>)
    array: np.`array asarray`([<int>, <float>, 1])
    array: np.`arange ones`(3, dtype=np.`int32 int64 float32 float64`)
    array: np.stack(<list[array]>).sum(axis=0)
    array: <array>.astype(`np.int64 np.float32 float 'int32'`)
    array: <array>.`T copy() reshape(-1) ravel() clip(0,2)`
    array: <array>[`... : [2,0,1]`]
    array: <tensor>.detach().cpu().reshape(3).numpy()
    tensor: torch.`from_numpy tensor as_tensor`(<array>)
    int: int(<array>.`sum max argmax`())
    int: int(<array>[<index>])
    int: <array>.`ndim size shape[0] itemsize`
    bool: bool((<array> > <int>).`any all`())
    bool: <array>.dtype == np.`int64 float64`
    any: <array>.tolist()
    do: <@array>[`0 -1 1: ...`] = <int>
    do: <=array> `+= *=` <int>
"""
MODULES = """
    module: nn.Sequential(<module>, <module>)
    module: nn.Sequential(<module>, <module>)[`0 -1 1: ::-1`]
    module: nn.ModuleList([<module>, <module>])[<index>]
    module: nn.ModuleDict({'a': <module>, 'b': <module>})[`'a' 'b'`]
    tensor: <module>(<tensor>)
    tensor: <module>.forward(<tensor>)
    list[tensor]: [each + 1 for each in <module>.`parameters buffers`()]
    list[str]: [name for name, _ in <module>.named_`parameters buffers children modules`()]
    list[str]: list(<module>.state_dict())
    bool: <module>.training
    bool: hasattr(<module>, `'weight' 'a' 'missing'`)
    do: <@module>.train(<bool>)
    do: <@module>.requires_grad_(<bool>)
    do: <@module>.register_buffer('extra', <tensor>.detach())
    do: <@module>.note = <E>
    do: <@module>.`inner extra` = <module>
    do: <@module>.`weight total` = `nn.Parameter torch.clone`(<tensor>.detach().float())
    do: <@module>.add_module('inner', <module>)
    do: <@module>.`append extend`(nn.Sequential(<module>))
    do: <@module>.`eval zero_grad double`()
    do: <@module>.apply(lambda each: setattr(each, 'note', <int>))
    do: del <@module>.`weight total inner note`
    any: getattr(<module>, `'note' 'weight' 'total' 'extra'`, None)
    any: <module>.`get_submodule get_parameter get_buffer`(`'inner' 'weight' 'total' '0'`) is None
    int: len(list(<module>.`modules children parameters`()))
    str: <module>.`_get_name extra_repr`()
"""
MODES = """
    context: torch.`no_grad enable_grad inference_mode`()
    context: torch.`set_grad_enabled inference_mode`(<bool>)
    context: torch.autocast('cpu', enabled=<bool>)
    context: torch.autograd.profiler.record_function('part')
    context: torch._C.`DisableTorchFunction DisableTorchFunctionSubclass`()
    context: warnings.catch_warnings()
    bool: torch.`is_grad_enabled is_autocast_enabled are_deterministic_algorithms_enabled`()
"""
BREAKS = """
    do: torch._dynamo.graph_break()
    T: uncompiled(<T>)
    iter[T]: uncompiled(<iter[T]>)
    context: uncompiled(<context>)
    slice: uncompiled(<slice>)
    fn[T,U]: uncompiled(<fn[T,U]>)
"""
PRODUCTIONS = [
    *table("tensors", TENSORS),
    *table("metadata", METADATA),
    *table("handled", HANDLED),
    *table("arrays", ARRAYS),
    *table("modules", MODULES),
    *table("modes", MODES),
    *table("breaks", BREAKS),
    *table("logic", "context: contextlib.suppress(`LookupError ValueError ArithmeticError`)"),
]
