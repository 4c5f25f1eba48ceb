"""Writes random verbs programs, plays them in the guests and compares what they saw."""
