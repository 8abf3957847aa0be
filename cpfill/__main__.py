"""`python -m cpfill`."""

from cpfill.cli.start import cpfill

if __name__ == "__main__":
    cpfill()
