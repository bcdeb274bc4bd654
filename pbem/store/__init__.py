"""The database: tables, transactions and every query. It stores what it is given and knows no rules."""
