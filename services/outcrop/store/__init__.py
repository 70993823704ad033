"""The store is the truth: documents, figures, vectors, labels and models, with an ordered log of their changes."""
