"""A fuzzing campaign: its coordinator, its jobs and its folder."""
