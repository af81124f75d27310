"""Programs in TVM's Relax, kept as TVMScript."""
