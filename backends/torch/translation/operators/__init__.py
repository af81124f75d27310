"""Each family's rows of the table. A new file is found without being listed."""
