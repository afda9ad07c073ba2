"""With `start_from`, the model to continue gives the policy and the detector."""

from collections.abc import Collection, Sequence

from clustercoref.experiments.config.classes import FROM_PYTHON
from clustercoref.experiments.config.settings import Setting, is_of_a_preset, mapping_settings
from clustercoref.experiments.runs.names import run_of
from clustercoref.experiments.runs.trust import check_as_config

_OF_THE_MODEL = ("policy", "detector", "pretrain_epochs")


def continued(settings: Sequence[Setting], allow: Collection[str]) -> list[Setting]:
    """They replace those of any preset. The user's own settings still go over them."""
    name = {key: value for key, value, _ in settings}.get("start_from")
    if not (name and (source := run_of(str(name))) and source.exists()):
        return list(settings)
    model = {"policy": source.config.policy, "detector": source.config.detector}
    if FROM_PYTHON in source.config.policy:
        model = {}
    else:
        check_as_config(source, allow)
    inherited = mapping_settings(model | {"pretrain_epochs": 0})
    own = (s for s in settings if not (is_of_a_preset(s) and s.key.split(".")[0] in _OF_THE_MODEL))
    return [*inherited, *own]
