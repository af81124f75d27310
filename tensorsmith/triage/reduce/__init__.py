"""Making a failing test smaller: its program, and its SPEC."""
