"""Scripts that record what other implementations compute, for the Go tests to match."""
