"""Reading a system of Boolean equations from a file."""
