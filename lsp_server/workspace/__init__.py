"""A project's sessions, always as the disk and the store have them now. Start at `host.Host`."""
