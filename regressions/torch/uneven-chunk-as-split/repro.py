# post_grad_passes: chunk
# ValueError: Split sizes add up to 9 but got the tensor's size of 8
# Exits 1 while the bug is there, and 0 once it is fixed.
import torch

torch.set_num_threads(1)  # inductor writes other loops for more


def forward(x):
    _, y, _ = x.chunk(3)
    return y


def inputs():
    return (torch.arange(1.0, 9.0),)


# The bug is gone with: options={'use_post_grad_passes': False}
torch.compile(forward, options={'post_grad_fusion_options': {'normalization_aten_pass': {}, 'select_cat_aten_pass': {}}})(*inputs())
