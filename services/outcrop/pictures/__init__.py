"""What Outcrop keeps of a picture besides its vectors, and how pictures travel between the services."""
