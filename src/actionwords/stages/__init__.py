"""The stages of the workflow. Each reads files, calls the library and writes one result."""
