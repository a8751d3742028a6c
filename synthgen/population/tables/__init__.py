"""Users' tables: one reader, and the columns that each kind of table has."""
