"""The verify loop: the only road by which anything acts on a game."""
