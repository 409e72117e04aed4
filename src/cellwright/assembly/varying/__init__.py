"""Changed copies of a station: the language of changes, the stress tests and the what-ifs."""
