"""The code behind the subcommands of `actionwords`, such as `train`, `predict` and `detect`.

Each subcommand has one module, which takes the parsed options, does the work and prints the result.
"""
