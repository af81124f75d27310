"""A program about Python."""

import copy

import numpy as np


def forward():
    array22 = copy.deepcopy(np.array([1]))
    return (0,)


def inputs():
    return ()
