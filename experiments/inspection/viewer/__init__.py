"""The replay page: `page.py` packs a trajectory, and the scripts beside it draw it."""
