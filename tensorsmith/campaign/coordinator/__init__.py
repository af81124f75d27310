"""The process that hands out a campaign's work."""
