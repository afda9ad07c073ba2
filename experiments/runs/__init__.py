"""Training into a run folder, and loading a model from one."""
