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
    CREATE TABLE readings (
        path TEXT NOT NULL, checker TEXT NOT NULL, stamp TEXT NOT NULL, digest TEXT NOT NULL, problem TEXT,
        settings TEXT NOT NULL, last_good TEXT NOT NULL, certainty TEXT NOT NULL, serial TEXT NOT NULL,
        regexes TEXT NOT NULL,
        PRIMARY KEY (path, checker)
    );
    INSERT INTO readings
        SELECT path, '', stamp, substr(digest, instr(digest, ' ') + 1), problem, coalesce(settings, 'null'),
            CASE WHEN settings LIKE '{"cautious"%' THEN 'null' ELSE coalesce(settings, 'null') END,
            'sure', '', '{}'
        FROM files;
    DROP TABLE files;
    ALTER TABLE entries RENAME TO old_entries;
    CREATE TABLE entries (
        path TEXT NOT NULL, checker TEXT NOT NULL, slug TEXT NOT NULL, position INTEGER NOT NULL,
        definition TEXT, problem TEXT,
        PRIMARY KEY (path, checker, slug)
    );
    INSERT INTO entries SELECT path, '', slug, position, definition, problem FROM old_entries;
    DROP TABLE old_entries;
    -- `inputs` is a digest of all that the sessions were last brought in step with. `switches` only counts.
    CREATE TABLE workspaces (
        root TEXT PRIMARY KEY, inputs TEXT NOT NULL, parent TEXT, identity TEXT, switches INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX children ON workspaces (parent);
    ALTER TABLE sessions ADD COLUMN widened_from TEXT;
    ALTER TABLE sessions ADD COLUMN picked_at REAL;
    UPDATE sessions SET picked_at = 0 WHERE slug != 'agent' OR EXISTS (
        SELECT * FROM events WHERE kind = 'switch' AND events.workspace = sessions.workspace AND session = name
    );
    -- The deadline again, on a clock that nobody can set.
    ALTER TABLE approvals ADD COLUMN expires_at_uptime REAL;
    ALTER TABLE approvals ADD COLUMN conversation TEXT;
    ALTER TABLE approvals ADD COLUMN others TEXT NOT NULL DEFAULT '[]';
    ALTER TABLE approvals ADD COLUMN denial INTEGER;
    ALTER TABLE approvals ADD COLUMN preview TEXT;
    ALTER TABLE conversations ADD COLUMN own_session TEXT;
    ALTER TABLE conversations ADD COLUMN folder TEXT NOT NULL DEFAULT '';
    ALTER TABLE conversations ADD COLUMN title TEXT;
    ALTER TABLE conversations ADD COLUMN last_seen REAL NOT NULL DEFAULT 0;
    CREATE INDEX recent ON conversations (workspace, last_seen);
    ALTER TABLE announced ADD COLUMN conversation TEXT;
    -- `id` is that of the denial's event.
    CREATE TABLE denials (
        id INTEGER PRIMARY KEY, workspace TEXT NOT NULL, session TEXT NOT NULL, conversation TEXT,
        asker TEXT NOT NULL, key TEXT NOT NULL, basis TEXT NOT NULL, witness TEXT NOT NULL, rule TEXT NOT NULL,
        summary TEXT NOT NULL, shown TEXT NOT NULL, state TEXT NOT NULL, expires_at REAL NOT NULL,
        expires_at_uptime REAL NOT NULL, used_by TEXT, preview TEXT
    );
    CREATE INDEX excepted ON denials (key) WHERE state != 'denied';
    -- A process of format 1 that is still running reads `files` before any answer. Its error then says what to do.
    -- While this view stands, no table can be renamed.
    CREATE VIEW files AS SELECT * FROM "files. A newer agent-modes has upgraded the store, so restart this program";
    """,
    """
    DROP VIEW files;
    ALTER TABLE approvals RENAME COLUMN basis TO mode_digest;
    CREATE TABLE grants (
        id INTEGER PRIMARY KEY, workspace TEXT NOT NULL, session TEXT NOT NULL, conversation TEXT, asker TEXT NOT NULL,
        life TEXT NOT NULL, keys TEXT NOT NULL, summary TEXT NOT NULL, rule TEXT, paths TEXT NOT NULL DEFAULT '[]',
        expires_at REAL, expires_at_uptime REAL, is_used INTEGER NOT NULL DEFAULT 0, addition TEXT
    );
    INSERT INTO grants
        SELECT id, workspace, session, conversation, asker, 'once', json_array(key), summary, rule, '[]',
            expires_at, expires_at_uptime, state = 'used', NULL
        FROM denials WHERE state != 'denied';
    INSERT INTO grants (id, workspace, session, asker, life, keys, summary)
        SELECT -rowid, workspace, session, '', 'mode', json_array(call), '' FROM remembered;
    DROP TABLE remembered;
    ALTER TABLE denials RENAME TO old_denials;
    CREATE TABLE denials (
        id INTEGER PRIMARY KEY, workspace TEXT NOT NULL, session TEXT NOT NULL, conversation TEXT,
        asker TEXT NOT NULL, key TEXT NOT NULL, mode_digest TEXT NOT NULL, call_digest TEXT NOT NULL,
        rule TEXT NOT NULL, repeat_keys TEXT NOT NULL, approval TEXT, summary TEXT NOT NULL, shown TEXT NOT NULL,
        call TEXT NOT NULL, preview TEXT
    );
    INSERT INTO denials
        SELECT id, workspace, session, conversation, asker, key, basis, witness, rule, '[]', NULL, summary, shown, '',
            preview
        FROM old_denials;
    DROP TABLE old_denials;
    CREATE VIEW files AS SELECT * FROM "files. A newer agent-modes has upgraded the store, so restart this program";
    -- The last change of each file, and the `deny` entries that Git took out of it.
    CREATE TABLE file_changes (
        path TEXT PRIMARY KEY, folder TEXT NOT NULL, seen_at REAL NOT NULL, reflog_size INTEGER NOT NULL,
        is_by_git INTEGER NOT NULL, retained TEXT NOT NULL, lifted TEXT
    );
    ALTER TABLE readings ADD COLUMN is_blank INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE sessions ADD COLUMN ceilings TEXT NOT NULL DEFAULT '[]';
    -- `birth` tells a project from an earlier one at the same path.
    ALTER TABLE workspaces ADD COLUMN birth TEXT;
    -- The checkouts of each Git folder. That folder does not always say where its main checkout is.
    CREATE TABLE checkouts (
        repository TEXT NOT NULL, root TEXT NOT NULL, is_linked INTEGER NOT NULL, PRIMARY KEY (repository, root)
    );
    -- `visited` is the root of another workspace, whose files a call touches.
    ALTER TABLE events ADD COLUMN visited TEXT;
    ALTER TABLE approvals ADD COLUMN visited TEXT;
    -- `awaited` is the key under which an agent will report a call's result.
    ALTER TABLE events ADD COLUMN awaited TEXT;
    CREATE INDEX unreported ON events (awaited) WHERE awaited IS NOT NULL;
    ALTER TABLE conversations ADD COLUMN status TEXT NOT NULL DEFAULT 'idle';
    ALTER TABLE conversations ADD COLUMN origins TEXT NOT NULL DEFAULT '[]';
    ALTER TABLE conversations ADD COLUMN began_in TEXT;
    CREATE TABLE delegations (
        id INTEGER PRIMARY KEY, agent TEXT NOT NULL, origin TEXT NOT NULL, call TEXT NOT NULL,
        is_awaited INTEGER NOT NULL, at REAL NOT NULL
    );
    -- What the user answered about a call, for the other hooks that see the same call.
    CREATE TABLE answers (
        call TEXT PRIMARY KEY, answer TEXT NOT NULL, hooks TEXT NOT NULL, expires_at REAL NOT NULL
    );
    ALTER TABLE approvals ADD COLUMN server TEXT;
    -- This takes over from `sessions.missed`, which held only a slug, and so no digest.
    ALTER TABLE approvals ADD COLUMN is_missed INTEGER NOT NULL DEFAULT 0;
    CREATE INDEX missed ON approvals (workspace) WHERE is_missed;
    UPDATE approvals SET is_missed = 1, mode_digest = '' WHERE rowid IN (
        SELECT max(a.rowid) FROM approvals a JOIN sessions s ON s.workspace = a.workspace AND name = session
        WHERE outcome = 'timeout' AND subject = missed GROUP BY s.rowid
    );
    ALTER TABLE conversations ADD COLUMN turn INTEGER NOT NULL DEFAULT 0;
    -- What an agent is to be told at its next call.
    CREATE TABLE news (conversation TEXT NOT NULL, text TEXT NOT NULL, at REAL NOT NULL);
    -- The checkouts in which changes are looked for, and their files as they were last seen.
    CREATE TABLE scans (
        top TEXT PRIMARY KEY, head TEXT, at REAL NOT NULL, user_seen REAL NOT NULL, paused_until REAL NOT NULL
    );
    CREATE TABLE scanned_files (
        top TEXT NOT NULL, path TEXT NOT NULL, stamp TEXT NOT NULL, version TEXT NOT NULL, kept_bytes INTEGER NOT NULL,
        PRIMARY KEY (top, path)
    ) WITHOUT ROWID;
    CREATE TABLE open_calls (key TEXT PRIMARY KEY, at REAL NOT NULL, data TEXT NOT NULL);
    CREATE TABLE changes (
        id INTEGER PRIMARY KEY AUTOINCREMENT, workspace TEXT NOT NULL, top TEXT NOT NULL, path TEXT NOT NULL,
        before TEXT NOT NULL, after TEXT NOT NULL, at REAL NOT NULL, agent TEXT NOT NULL, owner TEXT NOT NULL,
        turn INTEGER NOT NULL, call TEXT NOT NULL, is_sure INTEGER NOT NULL, is_breach INTEGER NOT NULL,
        warning INTEGER, undone_by TEXT, made_by TEXT
    );
    CREATE INDEX of_file ON changes (top, path);
    CREATE INDEX of_owner ON changes (owner, at);
    CREATE INDEX warned ON changes (warning) WHERE warning IS NOT NULL;
    CREATE TABLE stashes (id TEXT PRIMARY KEY, owner TEXT NOT NULL, call TEXT NOT NULL, at REAL NOT NULL);
    """,
)
