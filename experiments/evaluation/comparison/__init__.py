"""From run folders to a table of systems with intervals."""
