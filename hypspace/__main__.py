"""`python -m hypspace`."""

from hypspace.cli import main

if __name__ == "__main__":
    main()
