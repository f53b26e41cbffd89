"""What crosses the project's border: files and queries in, messages out."""
