"""The layers that turn mentions into vectors, and pool them."""
