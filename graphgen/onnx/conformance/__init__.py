"""What the specification requires of a node, which a kernel may be too forgiving to notice."""
