# The proto library.
