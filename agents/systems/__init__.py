"""Every built-in policy."""
