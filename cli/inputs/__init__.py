"""The options that describe DATA. Each field is the keyword of that name in the library."""
