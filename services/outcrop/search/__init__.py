"""The search service: an index that follows the store, and the queries that it answers."""
