"""Lory's peer comparison, and the scripts that make its tests' reference values."""
