"""The `outcrop` command. Each module imports what is heavy inside its commands, so that `--help` is instant."""
