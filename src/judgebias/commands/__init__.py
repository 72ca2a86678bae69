"""One folder for each command, with all of it. docs/architecture.md says what each file holds."""
