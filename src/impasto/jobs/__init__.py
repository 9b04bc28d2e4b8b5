"""From a request to a finished enlargement."""
