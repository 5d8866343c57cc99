"""LangChain tools for a game."""
