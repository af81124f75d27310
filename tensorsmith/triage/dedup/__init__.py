"""Telling one bug from another."""
