"""One file for each kind of operator. A new file is found without being listed."""
