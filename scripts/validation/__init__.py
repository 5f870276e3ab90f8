"""The cases behind scripts/validate."""
