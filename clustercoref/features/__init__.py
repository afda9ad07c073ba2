"""Cheap facts about mentions, read off the text. They never look at clusters. Private."""
