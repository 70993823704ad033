"""CSV files of metadata and labels, as spreadsheets save them. The light CLI imports this: standard library only."""

from outcrop.tables.dataset import Example, read_dataset
from outcrop.tables.labels import Labelled, read_labels
from outcrop.tables.matching import Table, Unmatched
from outcrop.tables.metadata import read_metadata

__all__ = ["Example", "Labelled", "Table", "Unmatched", "read_dataset", "read_labels", "read_metadata"]
