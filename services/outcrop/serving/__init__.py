"""What the services share in order to run: the server, the links between them, and the data folder's owner."""
