"""The bundled papers, one folder each."""
