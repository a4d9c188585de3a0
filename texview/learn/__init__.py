"""Feature tables, neighbors, protocols and sweeps."""
