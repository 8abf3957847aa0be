"""The command-line interface: argument parsing and output formatting over the API."""
