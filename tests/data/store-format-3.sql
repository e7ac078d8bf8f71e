-- A store in format 3, with /BASE for the test's folder. Every later version must open it.
BEGIN TRANSACTION;
CREATE TABLE announced (
        call TEXT NOT NULL, workspace TEXT NOT NULL, session TEXT NOT NULL, agent TEXT NOT NULL,
        expires_at REAL NOT NULL
    , conversation TEXT);
CREATE TABLE answers (
        call TEXT PRIMARY KEY, answer TEXT NOT NULL, hooks TEXT NOT NULL, expires_at REAL NOT NULL
    );
INSERT INTO "answers" VALUES('49b12277161c3b2dbeee2db0dab9aefe','2','claude',1.79878188429480433468e+09);
CREATE TABLE approvals (
        id TEXT PRIMARY KEY, workspace TEXT NOT NULL, session TEXT NOT NULL, kind TEXT NOT NULL,
        asker TEXT NOT NULL, title TEXT NOT NULL, reason TEXT NOT NULL, grants TEXT NOT NULL,
        expires_at REAL NOT NULL, subject TEXT NOT NULL, mode_digest TEXT NOT NULL, rule TEXT, request_key TEXT,
        outcome TEXT
    , expires_at_uptime REAL, conversation TEXT, others TEXT NOT NULL DEFAULT '[]', denial INTEGER, preview TEXT, visited TEXT, server TEXT, is_missed INTEGER NOT NULL DEFAULT 0);
CREATE TABLE changes (
        id INTEGER PRIMARY KEY AUTOINCREMENT, workspace TEXT NOT NULL, top TEXT NOT NULL, path TEXT NOT NULL,
        before TEXT NOT NULL, after TEXT NOT NULL, at REAL NOT NULL, agent TEXT NOT NULL, owner TEXT NOT NULL,
        turn INTEGER NOT NULL, call TEXT NOT NULL, is_sure INTEGER NOT NULL, is_breach INTEGER NOT NULL,
        warning INTEGER, undone_by TEXT, made_by TEXT
    );
INSERT INTO "changes" VALUES(1,'/BASE/project','/BASE/project','a.py','["file", "3367afdbbf91e638efe983616377c60477cc6612", 420]','["file", "3e757656cf36eca53338e520d134963a44f793f8", 420]',1.79878185429950380328e+09,'one','one',1,'9ef406685bd7a639b599e9b1e0f37b06',1,0,NULL,NULL,NULL);
CREATE TABLE checkouts (
        repository TEXT NOT NULL, root TEXT NOT NULL, is_linked INTEGER NOT NULL, PRIMARY KEY (repository, root)
    );
INSERT INTO "checkouts" VALUES('/BASE/project/.git','/BASE/project',0);
CREATE TABLE choices (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        kind TEXT NOT NULL, workspace TEXT NOT NULL, slug TEXT NOT NULL, value TEXT NOT NULL,
        UNIQUE (kind, workspace, slug)
    );
CREATE TABLE conversations (
        id TEXT PRIMARY KEY, workspace TEXT NOT NULL, session TEXT NOT NULL, agent TEXT NOT NULL, briefed TEXT
    , own_session TEXT, folder TEXT NOT NULL DEFAULT '', title TEXT, last_seen REAL NOT NULL DEFAULT 0, status TEXT NOT NULL DEFAULT 'idle', origins TEXT NOT NULL DEFAULT '[]', began_in TEXT, turn INTEGER NOT NULL DEFAULT 0);
INSERT INTO "conversations" VALUES('one','/BASE/project','default','claude','b278c9d1eab8312ef85999e9ffe56460',NULL,'/BASE/project','Go on',1.79878185427484345434e+09,'working','[]',NULL,1);
CREATE TABLE delegations (
        id INTEGER PRIMARY KEY, agent TEXT NOT NULL, origin TEXT NOT NULL, call TEXT NOT NULL,
        is_awaited INTEGER NOT NULL, at REAL NOT NULL
    );
CREATE TABLE denials (
        id INTEGER PRIMARY KEY, workspace TEXT NOT NULL, session TEXT NOT NULL, conversation TEXT,
        asker TEXT NOT NULL, key TEXT NOT NULL, mode_digest TEXT NOT NULL, call_digest TEXT NOT NULL,
        rule TEXT NOT NULL, repeat_keys TEXT NOT NULL, approval TEXT, summary TEXT NOT NULL, shown TEXT NOT NULL,
        call TEXT NOT NULL, preview TEXT
    );
CREATE TABLE entries (
        path TEXT NOT NULL, checker TEXT NOT NULL, slug TEXT NOT NULL, position INTEGER NOT NULL,
        definition TEXT, problem TEXT,
        PRIMARY KEY (path, checker, slug)
    );
CREATE TABLE events (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        workspace TEXT NOT NULL, session TEXT NOT NULL, at REAL NOT NULL, kind TEXT NOT NULL,
        details TEXT NOT NULL
    , visited TEXT, awaited TEXT);
INSERT INTO "events" VALUES(1,'/BASE/project','default',1.79878185427484345434e+09,'agent','{"name": "claude", "asker": "claude", "agent": "one"}',NULL,NULL);
INSERT INTO "events" VALUES(2,'/BASE/project','default',1.7987818542948043346e+09,'call','{"asker":"claude","agent":"one","tool":"write_to_file","decision":"allow","rule":"granted","reason":"","visited":null,"paths":["a.py"],"command":null,"server":null,"result":"ran","exit_code":null}',NULL,NULL);
INSERT INTO "events" VALUES(3,'/BASE/project','default',1.79878185429950380328e+09,'switch','{"mode": "plan", "previous": "agent", "cause": "user", "lost": null, "asker": null, "agent": null}',NULL,NULL);
CREATE TABLE file_changes (
        path TEXT PRIMARY KEY, folder TEXT NOT NULL, seen_at REAL NOT NULL, reflog_size INTEGER NOT NULL,
        is_by_git INTEGER NOT NULL, retained TEXT NOT NULL, lifted TEXT
    );
CREATE TABLE grants (
        id INTEGER PRIMARY KEY, workspace TEXT NOT NULL, session TEXT NOT NULL, conversation TEXT, asker TEXT NOT NULL,
        life TEXT NOT NULL, keys TEXT NOT NULL, summary TEXT NOT NULL, rule TEXT, paths TEXT NOT NULL DEFAULT '[]',
        expires_at REAL, expires_at_uptime REAL, is_used INTEGER NOT NULL DEFAULT 0, addition TEXT
    );
CREATE TABLE news (conversation TEXT NOT NULL, text TEXT NOT NULL, at REAL NOT NULL);
CREATE TABLE open_calls (key TEXT PRIMARY KEY, at REAL NOT NULL, data TEXT NOT NULL);
CREATE TABLE readings (
        path TEXT NOT NULL, checker TEXT NOT NULL, stamp TEXT NOT NULL, digest TEXT NOT NULL, problem TEXT,
        settings TEXT NOT NULL, last_good TEXT NOT NULL, certainty TEXT NOT NULL, serial TEXT NOT NULL,
        regexes TEXT NOT NULL, is_blank INTEGER NOT NULL DEFAULT 0,
        PRIMARY KEY (path, checker)
    );
CREATE TABLE runs (
        id TEXT PRIMARY KEY, workspace TEXT NOT NULL, is_supervised INTEGER NOT NULL, data TEXT NOT NULL
    );
CREATE TABLE scanned_files (
        top TEXT NOT NULL, path TEXT NOT NULL, stamp TEXT NOT NULL, version TEXT NOT NULL, kept_bytes INTEGER NOT NULL,
        PRIMARY KEY (top, path)
    ) WITHOUT ROWID;
INSERT INTO "scanned_files" VALUES('/BASE/project','a.py','?','["file", "3e757656cf36eca53338e520d134963a44f793f8", 420]',4);
CREATE TABLE scans (
        top TEXT PRIMARY KEY, head TEXT, at REAL NOT NULL, user_seen REAL NOT NULL, paused_until REAL NOT NULL
    );
INSERT INTO "scans" VALUES('/BASE/project',NULL,1.79878185429950380328e+09,0.0,0.0);
CREATE TABLE sessions (
        workspace TEXT NOT NULL, name TEXT NOT NULL, slug TEXT NOT NULL, last_mode TEXT,
        fallen INTEGER NOT NULL, missed TEXT, widened_from TEXT, picked_at REAL, ceilings TEXT NOT NULL DEFAULT '[]',
        PRIMARY KEY (workspace, name)
    );
INSERT INTO "sessions" VALUES('/BASE/project','default','plan','[{"slug": "plan", "name": "plan", "description": null, "roleDefinition": "You plan work before it is done. Study the code, ask about what is unclear, and write the steps and their risks in a Markdown file. Leave the code as it is.", "whenToUse": null, "customInstructions": null, "autoRun": false, "fullAutoRun": false, "enabledTools": [], "enabledMcpServers": [], "allowedMcpServers": null, "icon": "todos", "color": null, "model": null, "useMax": false, "thinkingLevel": null, "autoFix": false, "shouldAutoApplyIfNoEditTool": false, "groups": ["read", ["edit", {"fileRegex": "\\.md$"}], "mcp"], "deny": null, "rulesFiles": []}, {"source": "builtin", "path": null, "trusted": true, "stale": false}]',0,NULL,NULL,1.79878185429950380328e+09,'[]');
CREATE TABLE sightings (
        workspace TEXT NOT NULL, session TEXT NOT NULL, name TEXT NOT NULL, at REAL NOT NULL,
        PRIMARY KEY (workspace, session)
    );
INSERT INTO "sightings" VALUES('/BASE/project','default','claude',1.79878185427484345434e+09);
CREATE TABLE stashes (id TEXT PRIMARY KEY, owner TEXT NOT NULL, call TEXT NOT NULL, at REAL NOT NULL);
CREATE TABLE waiters (
        id INTEGER PRIMARY KEY AUTOINCREMENT, approval TEXT NOT NULL, presence TEXT NOT NULL
    );
CREATE TABLE workspaces (
        root TEXT PRIMARY KEY, inputs TEXT NOT NULL, parent TEXT, identity TEXT, switches INTEGER NOT NULL DEFAULT 0
    , birth TEXT);
INSERT INTO "workspaces" VALUES('/BASE/project','be4c5ccb65b4f487cd5ac67df44b569a',NULL,'65024 2301954 0',1,'2301954 0');
CREATE INDEX pending ON approvals (workspace) WHERE outcome IS NULL;
CREATE INDEX children ON workspaces (parent);
CREATE INDEX recent ON conversations (workspace, last_seen);
CREATE VIEW files AS SELECT * FROM "files. A newer agent-modes has upgraded the store, so restart this program";
CREATE INDEX unreported ON events (awaited) WHERE awaited IS NOT NULL;
CREATE INDEX missed ON approvals (workspace) WHERE is_missed;
CREATE INDEX of_file ON changes (top, path);
CREATE INDEX of_owner ON changes (owner, at);
CREATE INDEX warned ON changes (warning) WHERE warning IS NOT NULL;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('events',3);
INSERT INTO "sqlite_sequence" VALUES('changes',1);
COMMIT;
PRAGMA user_version = 3;
