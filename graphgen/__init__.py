"""What writes programs, with a folder for each format."""
