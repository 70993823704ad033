"""A backup: a tar file of a store, with a compacted log."""
