"""Classifiers trained on stored vectors. Training uses scikit-learn and SciPy; prediction needs only NumPy."""
