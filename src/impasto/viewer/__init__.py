"""A page on which to choose references and strength by eye. It renders only what is on screen."""
