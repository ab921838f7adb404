"""The SQLite store. All the SQL is in this package."""
