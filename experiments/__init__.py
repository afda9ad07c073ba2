"""Configs, runs and the command line."""

import lazy_loader

# The public names are in __init__.pyi. They load on first use: the command line must start quickly.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
