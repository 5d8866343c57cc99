"""The stages of the loop. Each takes a `Context`, and names the next stage or raises `Stop`."""
