"""A program about Python."""

class Wrapper:

    def __index__(self):
        return 0


def forward():
    items = [1]
    items[slice(Wrapper())] = items
    return (0,)


def inputs():
    return ()
