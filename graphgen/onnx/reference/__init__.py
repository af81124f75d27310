"""The one evaluator, which the builder and the oracle share."""
