"""The HTTP side of the app: its addresses, the checks on every request, and the server."""
