"""A program about Python."""

def forward(n):
    n7 = n
    value = min(False, n7)
    return (0,)


def inputs():
    return (2,)
