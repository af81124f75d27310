"""One module for each command. Each `run` returns the exit status."""
