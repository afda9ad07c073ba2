"""The command line: a module for each command, which is imported only when it runs."""

from clustercoref.experiments.cli.dispatch import main

__all__ = ["main"]
