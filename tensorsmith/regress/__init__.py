"""Regression suites: folders of text that say what each case does on each back end."""
