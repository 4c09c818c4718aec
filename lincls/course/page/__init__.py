"""A set of exercises as a page of the book runs it, in a browser. It needs NumPy alone."""
