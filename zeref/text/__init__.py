"""Reading text as people write it: encodings, words, dates and the lexicon."""
