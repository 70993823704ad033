"""The ingest service: a document becomes figures, vectors and labels."""
