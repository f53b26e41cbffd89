"""What is kept under a storage root: JSON records and Parquet rows, each whole or absent."""
