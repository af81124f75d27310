"""The templates, with the filters that keep names and messages from becoming code or markup."""

import re
from functools import cache
from pathlib import Path
from textwrap import dedent

import jinja2

LONGEST_LINE = 200


def render(template: str, *folders: Path, **values: object) -> str:
    """A template from one of these folders, or from triage's own."""
    found = _environment(*folders).get_template(f"{template}.jinja")
    return found.render(values).rstrip() + "\n"


def comment(text: str) -> str:
    line = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    # Python reads "coding: NAME" in a first comment as the file's encoding.
    line = re.sub(r"coding(?=[:=])", "coding ", line)
    return line if len(line) <= LONGEST_LINE else line[:LONGEST_LINE].rsplit(" ", 1)[0] + " ..."


def as_text(text: str) -> str:
    """One line that Markdown leaves as it is."""
    return re.sub(r"([\\`*<>]|(?<=\])[(:])", r"\\\1", comment(text))


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def as_code(text: str) -> str:
    line = comment(text)
    ticks, space = _ticks(line, 1), " " * ("`" in line)
    return f"{ticks}{space}{line}{space}{ticks}"


def _fenced(text: str, language: str = "text") -> str:
    lines = dedent(text).rstrip().lstrip("\n")
    return f"{_ticks(text, 3)}{language}\n{lines}\n{_ticks(text, 3)}"


@cache
def _environment(*folders: Path) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([*folders, Path(__file__).with_name("templates")]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    environment.filters.update(py=repr, comment=comment, text=as_text, code=as_code, fenced=_fenced)
    return environment
