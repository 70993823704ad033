"""The pictures of Word and PowerPoint files, with their captions."""
