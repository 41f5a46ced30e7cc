"""The live page: a thin front that calls the library, and renders its blocks as HTML."""
