"""A page on which one picture's whole job is done by eye. It renders only what is on screen."""
