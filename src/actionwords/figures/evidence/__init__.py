"""The evidence on whether a model's answers can be trusted, class by class.

The report of `train` and the command `evaluate` both show it. An *experiment* is here one method in
that report, or one saved model in that command. A *bout* is one occurrence of an action in a long
recording, with its start and end.
"""
