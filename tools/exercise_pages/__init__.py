"""Makes the sets of exercises into pages of the book, with a Python that runs in the browser."""
