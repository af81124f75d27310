"""What a torch program shows, and how far that may be from eager. It runs in the worker."""
