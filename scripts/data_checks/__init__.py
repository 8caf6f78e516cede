"""The parts of scripts/check-data-files."""
