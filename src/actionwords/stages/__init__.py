"""One thin module for each rule: it reads files, calls the library and writes a file."""
