"""Running torch programs. All of this runs in the worker, under the interpreter that has torch."""
