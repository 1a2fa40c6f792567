# The server library.
