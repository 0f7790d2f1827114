"""What tool folders import as `core`, in a project that has none of its own."""
