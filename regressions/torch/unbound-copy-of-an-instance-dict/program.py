"""A program about Python."""

class Object:
    pass


def forward(object15):
    return (type(object15.__dict__).copy(object15.__dict__),)


def inputs():
    object15 = Object()
    return (object15,)
