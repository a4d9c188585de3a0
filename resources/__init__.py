"""Files that ship with texview: the demo set, lessons, help and the icon."""
