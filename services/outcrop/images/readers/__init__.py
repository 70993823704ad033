"""One reader for each library. Each opens a file as a `Raster`, and is imported when first needed."""
