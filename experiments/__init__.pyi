from .config.parsing import load_config as load_config
from .evaluation.comparison.comparing import compare as compare
from .evaluation.scoring import evaluate as evaluate
from .inspection.breakdown import breakdown as breakdown
from .inspection.viewer.page import view as view
from .runs.models import load_policy as load_policy
from .runs.training import TrainedRun as TrainedRun, train as train
from .sweeps.sweeping import sweep as sweep

__all__: list[str]
