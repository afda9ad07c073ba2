from .evaluation import evaluate as evaluate
from .inspection.breakdown import breakdown as breakdown
from .models import load_policy as load_policy
from .parsing import load_config as load_config
from .training import train as train
from .viewer.page import view as view

__all__: list[str]
