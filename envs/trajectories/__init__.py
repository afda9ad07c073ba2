"""Played episodes as data: in memory, on disk and as graphs."""
