"""An editable install puts this folder on the path, and this module hands over to the package.

With the checkout's root on the path instead, `agents` and `experiments` would hide a user's own.
"""

import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from pathlib import Path

spec = PathFinder.find_spec(__name__, [str(Path(__file__).parents[2])])
sys.modules[__name__] = package = module_from_spec(spec)
spec.loader.exec_module(package)
