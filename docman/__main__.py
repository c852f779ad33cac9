"""`python -m docman` is the `docman` command."""

from docman.cli import main

if __name__ == "__main__":
    main()
