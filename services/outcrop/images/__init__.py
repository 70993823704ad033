"""Images as users save them, read into upright sRGB arrays."""
