"""The registry of named descriptors and their parameters."""
