"""The core as Gymnasium sees it: one game, or a batch."""
