"""The formula language: special functions, indexed families, relations and parsers."""
