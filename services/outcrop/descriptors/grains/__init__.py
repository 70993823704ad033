"""Grain conglomerates (ICCS 2020, doi:10.1007/978-3-030-50420-5_6)."""
