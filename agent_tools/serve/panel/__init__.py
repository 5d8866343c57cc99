"""The page on which a person watches and debugs a shared session."""
