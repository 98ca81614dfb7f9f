"""A shallow reading of English: tokens, sentences, clauses and quantities."""
