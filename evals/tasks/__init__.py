"""Tasks: an agent pursues a goal within a budget, and the game's state grades it."""
