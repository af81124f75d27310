"""Cases made from a given one: equivalent, invalid, smaller, or cut into pieces."""
