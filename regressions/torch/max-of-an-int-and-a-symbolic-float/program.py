"""A program about Python."""

r = 0.5


def forward():
    value = max(2, r)
    return (value,)


def inputs():
    return ()
