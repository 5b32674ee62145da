"""General helpers that know nothing of video: files, digests, tables, threads and the machine."""
