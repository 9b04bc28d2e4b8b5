"""The user's references: reading them, picking among them, their true scale, and true details."""
