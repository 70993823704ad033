"""The queue of documents to ingest. It is derived from the catalogue, and may lose everything at any time."""
