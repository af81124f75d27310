"""The job's side of the workers: starting them, limiting them, and running tests in them."""
