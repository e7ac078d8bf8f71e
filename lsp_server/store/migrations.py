"""The database's format. `user_version` counts the steps applied; a released step never changes."""

STEPS = (
    """
    -- What was last read from each modes or settings file.
    CREATE TABLE files (
        path TEXT PRIMARY KEY, stamp TEXT NOT NULL, digest TEXT NOT NULL, problem TEXT, settings TEXT
    );
    -- `definition` is the last good one; `problem` says why the file's own is not in use.
    CREATE TABLE entries (
        path TEXT NOT NULL, slug TEXT NOT NULL, position INTEGER NOT NULL, definition TEXT, problem TEXT,
        PRIMARY KEY (path, slug)
    );
    -- `workspace` is empty for a choice that holds everywhere.
    CREATE TABLE choices (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        kind TEXT NOT NULL, workspace TEXT NOT NULL, slug TEXT NOT NULL, value TEXT NOT NULL,
        UNIQUE (kind, workspace, slug)
    );
    CREATE TABLE sessions (
        workspace TEXT NOT NULL, name TEXT NOT NULL, slug TEXT NOT NULL, last_mode TEXT,
        fallen INTEGER NOT NULL, missed TEXT,
        PRIMARY KEY (workspace, name)
    );
    CREATE TABLE remembered (
        workspace TEXT NOT NULL, session TEXT NOT NULL, call TEXT NOT NULL,
        PRIMARY KEY (workspace, session, call)
    );
    CREATE TABLE approvals (
        id TEXT PRIMARY KEY, workspace TEXT NOT NULL, session TEXT NOT NULL, kind TEXT NOT NULL,
        asker TEXT NOT NULL, title TEXT NOT NULL, reason TEXT NOT NULL, grants TEXT NOT NULL,
        expires_at REAL NOT NULL, subject TEXT NOT NULL, basis TEXT NOT NULL, rule TEXT, request_key TEXT,
        outcome TEXT
    );
    CREATE INDEX pending ON approvals (workspace) WHERE outcome IS NULL;
    CREATE TABLE waiters (
        id INTEGER PRIMARY KEY AUTOINCREMENT, approval TEXT NOT NULL, presence TEXT NOT NULL
    );
    CREATE TABLE conversations (
        id TEXT PRIMARY KEY, workspace TEXT NOT NULL, session TEXT NOT NULL, agent TEXT NOT NULL, briefed TEXT
    );
    CREATE TABLE sightings (
        workspace TEXT NOT NULL, session TEXT NOT NULL, name TEXT NOT NULL, at REAL NOT NULL,
        PRIMARY KEY (workspace, session)
    );
    CREATE TABLE announced (
        call TEXT NOT NULL, workspace TEXT NOT NULL, session TEXT NOT NULL, agent TEXT NOT NULL,
        expires_at REAL NOT NULL
    );
    CREATE TABLE runs (
        id TEXT PRIMARY KEY, workspace TEXT NOT NULL, is_supervised INTEGER NOT NULL, data TEXT NOT NULL
    );
    CREATE TABLE events (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        workspace TEXT NOT NULL, session TEXT NOT NULL, at REAL NOT NULL, kind TEXT NOT NULL,
        details TEXT NOT NULL
    );
    """,
)
