"""Judgement of outcomes. Nothing here starts a process."""
