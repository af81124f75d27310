"""Adding nodes to a draft: by an operator's rule, or from a formula."""
