"""`python -m actionwords`."""

from actionwords.cli import main

main()
