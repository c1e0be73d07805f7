"""Rules that give the class: finding them, scoring them, and their file."""
