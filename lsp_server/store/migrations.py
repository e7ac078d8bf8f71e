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
    """
    -- Each build of the checker keeps its own reading of a file, so none takes over another's verdicts.
    ALTER TABLE files RENAME TO old_files;
    CREATE TABLE files (
        path TEXT NOT NULL, checker TEXT NOT NULL, stamp TEXT NOT NULL, digest TEXT NOT NULL, problem TEXT,
        settings TEXT NOT NULL, last_good TEXT NOT NULL, certainty TEXT NOT NULL,
        PRIMARY KEY (path, checker)
    );
    INSERT INTO files
        SELECT path, '', stamp, substr(digest, instr(digest, ' ') + 1), problem, coalesce(settings, 'null'),
            CASE WHEN settings LIKE '{"cautious"%' THEN 'null' ELSE coalesce(settings, 'null') END, 'sure'
        FROM old_files;
    DROP TABLE old_files;
    ALTER TABLE entries RENAME TO old_entries;
    CREATE TABLE entries (
        path TEXT NOT NULL, checker TEXT NOT NULL, slug TEXT NOT NULL, position INTEGER NOT NULL,
        definition TEXT, problem TEXT,
        PRIMARY KEY (path, checker, slug)
    );
    INSERT INTO entries SELECT path, '', slug, position, definition, problem FROM old_entries;
    DROP TABLE old_entries;
    -- A digest of the files and choices that a workspace's sessions were last brought in step with.
    CREATE TABLE workspaces (root TEXT PRIMARY KEY, inputs TEXT NOT NULL);
    ALTER TABLE sessions ADD COLUMN widened_from TEXT;
    -- The deadline again, on a clock that nobody can set.
    ALTER TABLE approvals ADD COLUMN expires_at_uptime REAL;
    """,
)
