"""The options that several commands share, each declared once.

A group of options is a dataclass. A command that takes a group as a parameter gets all of its
fields as options, so a new field here reaches every command that uses the group.
"""
