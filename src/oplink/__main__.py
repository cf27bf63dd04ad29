"""`python -m oplink`."""

from oplink.cli.main import main

main()
