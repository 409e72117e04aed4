"""The words, tables and figures that a station's report is made of."""
