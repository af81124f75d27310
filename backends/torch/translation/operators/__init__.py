"""Each family's rows of the table. Importing a module registers them."""

from tensorsmith.backends.torch.translation.operators import (  # noqa: F401
    attention,
    control,
    convolution,
    creation,
    elementwise,
    indexing,
    layout,
    linear,
    normalisation,
    pooling,
    quantisation,
    recurrent,
    reduction,
    regions,
    resampling,
    selection,
    signal,
)
