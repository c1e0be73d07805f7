"""Reading bytes, text and arrays within the limits, and writing files atomically."""
