"""General helpers for files, digests, tables, threads and the machine's resources."""
