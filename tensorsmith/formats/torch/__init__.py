"""Torch programs: Python source that defines `forward` and `inputs()`."""
