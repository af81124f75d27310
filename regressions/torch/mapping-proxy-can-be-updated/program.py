"""A program about Python."""

import torch


def forward():
    table = {}.items().mapping
    try:
        table.update([(4, [torch.tensor([2.0])])])
    except AttributeError:
        pass
    return (table,)


def inputs():
    return ()
