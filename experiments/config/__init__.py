"""From presets, files and flags to a checked config, and from that to objects."""
