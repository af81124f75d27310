"""A program about Python."""

import heapq

import torch


class Custom(list):

    def append(self, n):
        pass


items = Custom([0])


def forward(x):
    heapq.heappush(items, 5)
    return (-x,)


def inputs():
    x = torch.tensor([1.0])
    return (x,)
