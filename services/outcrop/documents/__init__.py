"""Documents in, figures with their captions out."""
