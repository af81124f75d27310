"""A finding's folder, with its script and its draft report."""
