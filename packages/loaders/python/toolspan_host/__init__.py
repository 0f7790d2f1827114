"""The process that runs Python tools for toolspan. It needs only the standard library."""
