"""Code as syntax, so that comments and formatting make no difference. The parser is ast-grep."""
