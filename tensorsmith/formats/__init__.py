"""Program formats."""
