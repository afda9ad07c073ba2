"""Time and memory; docs/speed.md says how to run this.

Any commit since 0.2.0 must be able to run the groups, so they use only the public interface.
"""
