"""Program formats, a folder each. `tensorsmith.execute.format` finds their parts by name."""
