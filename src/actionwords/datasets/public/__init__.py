"""The public benchmarks: their addresses, archives, layouts and official splits."""
