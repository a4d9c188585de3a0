"""Settings, the saved project, lessons and exports."""
