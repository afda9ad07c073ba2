"""Policies, the runner that plays them, and the learners that train them."""

import lazy_loader

# The public names are in __init__.pyi. They load on first use: most of them import torch.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
