"""The SQLCipher file: keys, migrations, transactions and the journal. All SQL on core tables is here."""
