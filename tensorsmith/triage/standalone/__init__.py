"""Triage of one given case, outside a campaign."""
