"""A program about Python."""

import numpy as np
import torch

array1 = np.array([2])


def forward():
    array6 = np.where(0 == array1.shape[0], 0, 6)
    return (0,)


def inputs():
    return ()


def earlier_calls():
    with torch.inference_mode():
        yield ()
