"""Boots guests on the device model and runs commands in them. See docs/development.md."""
