"""Programs about Python: a typed, recursive grammar of what dynamo has to interpret.

They are exact, end, and touch nothing outside themselves. Nothing that Python leaves open can
show in their results: the order of a set, an address, when an object is finalised, or how often
a builtin asks for a hash, a length or a comparison.
"""

GRAMMAR = "grammar"  # the kind of an approach to a change that writes such a program
HEADING = '"""A program about Python."""\n\n'  # by which a job knows one


def is_about_python(source: str) -> bool:
    return source.startswith(HEADING.strip())
