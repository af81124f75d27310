"""A compiler's source lines: which have changed, and which a campaign has run."""
