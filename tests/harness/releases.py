"""The commits that users may have installed, with which today's must work."""

RELEASES = ["3b1f598"]
