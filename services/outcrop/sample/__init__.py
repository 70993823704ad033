"""A small archive that Outcrop makes itself: an invented basin report, and openly licensed photos."""
