"""A table of variables and rows, written as CSV, XLSX or SPSS."""
