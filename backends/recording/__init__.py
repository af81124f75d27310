"""What `tensorsmith record` runs inside another program. It imports nothing ahead of that."""
