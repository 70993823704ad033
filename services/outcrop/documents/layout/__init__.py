"""Find the figures on a page from its lines of text and its ink, whether it was typeset or scanned."""
