-- A store in format 2, with /BASE for the test's folder. Every later version must open it.
BEGIN TRANSACTION;
CREATE TABLE announced (
        call TEXT NOT NULL, workspace TEXT NOT NULL, session TEXT NOT NULL, agent TEXT NOT NULL,
        expires_at REAL NOT NULL
    , conversation TEXT);
CREATE TABLE approvals (
        id TEXT PRIMARY KEY, workspace TEXT NOT NULL, session TEXT NOT NULL, kind TEXT NOT NULL,
        asker TEXT NOT NULL, title TEXT NOT NULL, reason TEXT NOT NULL, grants TEXT NOT NULL,
        expires_at REAL NOT NULL, subject TEXT NOT NULL, basis TEXT NOT NULL, rule TEXT, request_key TEXT,
        outcome TEXT
    , expires_at_uptime REAL, conversation TEXT, others TEXT NOT NULL DEFAULT '[]', denial INTEGER, preview TEXT);
CREATE TABLE choices (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        kind TEXT NOT NULL, workspace TEXT NOT NULL, slug TEXT NOT NULL, value TEXT NOT NULL,
        UNIQUE (kind, workspace, slug)
    );
CREATE TABLE conversations (
        id TEXT PRIMARY KEY, workspace TEXT NOT NULL, session TEXT NOT NULL, agent TEXT NOT NULL, briefed TEXT
    , own_session TEXT, folder TEXT NOT NULL DEFAULT '', title TEXT, last_seen REAL NOT NULL DEFAULT 0);
INSERT INTO "conversations" VALUES('two','/BASE/tree','default','codex','1d84fab3d74cebc40f9b7f01b32f838c',NULL,'/BASE/tree','Fix the bug',1.79823559556041073803e+09);
INSERT INTO "conversations" VALUES('one','/BASE/project','default','codex','1d84fab3d74cebc40f9b7f01b32f838c','agent-c9f768a7','/BASE/project','Write the guide',1.7982355952770342827e+09);
CREATE TABLE denials (
        id INTEGER PRIMARY KEY, workspace TEXT NOT NULL, session TEXT NOT NULL, conversation TEXT,
        asker TEXT NOT NULL, key TEXT NOT NULL, basis TEXT NOT NULL, witness TEXT NOT NULL, rule TEXT NOT NULL,
        summary TEXT NOT NULL, shown TEXT NOT NULL, state TEXT NOT NULL, expires_at REAL NOT NULL,
        expires_at_uptime REAL NOT NULL, used_by TEXT, preview TEXT
    );
INSERT INTO "denials" VALUES(6,'/BASE/tree','default','two','codex','98b9a0daaef3d52ae47f3471aa0e6ce3','b9eb890032ab6293d00b5e2376d956d9','8632cb3f31ea7061d0ef7519accd8a9c','file-restricted','apply_patch on "a.py"','apply_patch a.py','denied',0.0,0.0,NULL,NULL);
CREATE TABLE entries (
        path TEXT NOT NULL, checker TEXT NOT NULL, slug TEXT NOT NULL, position INTEGER NOT NULL,
        definition TEXT, problem TEXT,
        PRIMARY KEY (path, checker, slug)
    );
INSERT INTO "entries" VALUES('/BASE/project/.roomodes','1690e90a159f1e830fffb35c1c6279cd','docs',0,'{"slug": "docs", "name": "Docs", "description": null, "roleDefinition": "You are docs.", "whenToUse": null, "customInstructions": null, "autoRun": false, "fullAutoRun": false, "enabledTools": [], "enabledMcpServers": [], "allowedMcpServers": null, "icon": null, "color": null, "model": null, "useMax": false, "thinkingLevel": null, "autoFix": false, "shouldAutoApplyIfNoEditTool": false, "groups": ["read", ["edit", {"fileRegex": "^docs/"}]], "rulesFiles": []}',NULL);
INSERT INTO "entries" VALUES('/BASE/tree/.roomodes','1690e90a159f1e830fffb35c1c6279cd','docs',0,'{"slug": "docs", "name": "Docs", "description": null, "roleDefinition": "You are docs.", "whenToUse": null, "customInstructions": null, "autoRun": false, "fullAutoRun": false, "enabledTools": [], "enabledMcpServers": [], "allowedMcpServers": null, "icon": null, "color": null, "model": null, "useMax": false, "thinkingLevel": null, "autoFix": false, "shouldAutoApplyIfNoEditTool": false, "groups": ["read", ["edit", {"fileRegex": "^docs/"}]], "rulesFiles": []}',NULL);
CREATE TABLE events (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        workspace TEXT NOT NULL, session TEXT NOT NULL, at REAL NOT NULL, kind TEXT NOT NULL,
        details TEXT NOT NULL
    );
INSERT INTO "events" VALUES(1,'/BASE/project','default',1.79823559509100413316e+09,'switch','{"mode": "docs", "previous": "agent", "cause": "user", "lost": null, "asker": null, "agent": null}');
INSERT INTO "events" VALUES(2,'/BASE/project','default',1.79823559527776098256e+09,'agent','{"name": "codex", "asker": "codex", "agent": "one"}');
INSERT INTO "events" VALUES(3,'/BASE/tree','default',1.79823559556119966511e+09,'agent','{"name": "codex", "asker": "codex", "agent": "two"}');
INSERT INTO "events" VALUES(4,'/BASE/project','agent-c9f768a7',1.79823559567449092863e+09,'switch','{"mode": "plan", "previous": "docs", "cause": "user", "lost": null, "asker": "codex", "agent": "one"}');
INSERT INTO "events" VALUES(5,'/BASE/project','agent-c9f768a7',1.79823559580036520955e+09,'call','{"asker": "codex", "agent": "one", "tool": "apply_patch", "decision": "ask", "rule": "needs-approval", "reason": "", "paths": ["a.md"], "command": null, "server": null, "call": "e4a633d30ecb081e18c141f199a2134a"}');
INSERT INTO "events" VALUES(6,'/BASE/tree','default',1.79823559588887500757e+09,'denial','{"asker": "codex", "agent": "two", "tool": "apply_patch", "decision": "deny", "rule": "file-restricted", "reason": "Mode \"docs\" may edit only files matching ^docs/, and \"a.py\" does not match. Mode \"review-edits\" would allow it.", "paths": ["a.py"], "command": null, "server": null, "call": "b837399d564300737fb3ba05c562da01"}');
CREATE TABLE readings (
        path TEXT NOT NULL, checker TEXT NOT NULL, stamp TEXT NOT NULL, digest TEXT NOT NULL, problem TEXT,
        settings TEXT NOT NULL, last_good TEXT NOT NULL, certainty TEXT NOT NULL, serial TEXT NOT NULL,
        regexes TEXT NOT NULL,
        PRIMARY KEY (path, checker)
    );
INSERT INTO "readings" VALUES('/BASE/project/.roomodes','1690e90a159f1e830fffb35c1c6279cd','2154505 261 1798235594547412569 1798235594547412569','ecedabd715915722baa736263805c4b5',NULL,'null','null','sure','693b049095060291','{}');
INSERT INTO "readings" VALUES('/BASE/tree/.roomodes','1690e90a159f1e830fffb35c1c6279cd','2154595 261 1798235594643261124 1798235594643261124','ecedabd715915722baa736263805c4b5',NULL,'null','null','sure','68cc9754a3306c01','{}');
CREATE TABLE remembered (
        workspace TEXT NOT NULL, session TEXT NOT NULL, call TEXT NOT NULL,
        PRIMARY KEY (workspace, session, call)
    );
CREATE TABLE runs (
        id TEXT PRIMARY KEY, workspace TEXT NOT NULL, is_supervised INTEGER NOT NULL, data TEXT NOT NULL
    );
CREATE TABLE sessions (
        workspace TEXT NOT NULL, name TEXT NOT NULL, slug TEXT NOT NULL, last_mode TEXT,
        fallen INTEGER NOT NULL, missed TEXT, widened_from TEXT, picked_at REAL,
        PRIMARY KEY (workspace, name)
    );
INSERT INTO "sessions" VALUES('/BASE/project','default','docs','[{"slug": "docs", "name": "docs", "description": null, "roleDefinition": "", "whenToUse": null, "customInstructions": null, "autoRun": false, "fullAutoRun": false, "enabledTools": [], "enabledMcpServers": [], "allowedMcpServers": null, "icon": null, "color": null, "model": null, "useMax": false, "thinkingLevel": null, "autoFix": false, "shouldAutoApplyIfNoEditTool": false, "groups": ["read", ["edit", {"fileRegex": "^docs/"}]], "rulesFiles": []}, {"source": "project", "path": "/BASE/project/.roomodes", "trusted": false, "stale": false}]',0,NULL,NULL,1.79823559509088134761e+09);
INSERT INTO "sessions" VALUES('/BASE/tree','default','docs','[{"slug": "docs", "name": "docs", "description": null, "roleDefinition": "", "whenToUse": null, "customInstructions": null, "autoRun": false, "fullAutoRun": false, "enabledTools": [], "enabledMcpServers": [], "allowedMcpServers": null, "icon": null, "color": null, "model": null, "useMax": false, "thinkingLevel": null, "autoFix": false, "shouldAutoApplyIfNoEditTool": false, "groups": ["read", ["edit", {"fileRegex": "^docs/"}]], "rulesFiles": []}, {"source": "project", "path": "/BASE/project/.roomodes", "trusted": false, "stale": false}]',0,NULL,NULL,NULL);
INSERT INTO "sessions" VALUES('/BASE/project','agent-c9f768a7','plan','[{"slug": "plan", "name": "plan", "description": null, "roleDefinition": "", "whenToUse": null, "customInstructions": null, "autoRun": false, "fullAutoRun": false, "enabledTools": [], "enabledMcpServers": [], "allowedMcpServers": null, "icon": "todos", "color": null, "model": null, "useMax": false, "thinkingLevel": null, "autoFix": false, "shouldAutoApplyIfNoEditTool": false, "groups": ["read", ["edit", {"fileRegex": "\\.md$"}], "mcp"], "rulesFiles": []}, {"source": "builtin", "path": null, "trusted": true, "stale": false}]',0,NULL,NULL,1.79823559567428350449e+09);
CREATE TABLE sightings (
        workspace TEXT NOT NULL, session TEXT NOT NULL, name TEXT NOT NULL, at REAL NOT NULL,
        PRIMARY KEY (workspace, session)
    );
INSERT INTO "sightings" VALUES('/BASE/project','default','codex',1.7982355952770342827e+09);
INSERT INTO "sightings" VALUES('/BASE/tree','default','codex',1.79823559556041073803e+09);
INSERT INTO "sightings" VALUES('/BASE/project','agent-c9f768a7','codex',1.7982355952770342827e+09);
CREATE TABLE waiters (
        id INTEGER PRIMARY KEY AUTOINCREMENT, approval TEXT NOT NULL, presence TEXT NOT NULL
    );
CREATE TABLE workspaces (
        root TEXT PRIMARY KEY, inputs TEXT NOT NULL, parent TEXT, identity TEXT, switches INTEGER NOT NULL DEFAULT 0
    );
INSERT INTO "workspaces" VALUES('/BASE/project','ca3b33abcf3b39dbbed9182c34e281d0',NULL,'65024 2154502 1798235594551261126',2);
INSERT INTO "workspaces" VALUES('/BASE/tree','bbd09a629e90d9b7c05439d6141f85da','/BASE/project','65024 2154579 0',0);
CREATE INDEX pending ON approvals (workspace) WHERE outcome IS NULL;
CREATE INDEX children ON workspaces (parent);
CREATE INDEX recent ON conversations (workspace, last_seen);
CREATE INDEX excepted ON denials (key) WHERE state != 'denied';
CREATE VIEW files AS SELECT * FROM "files. A newer agent-modes has upgraded the store, so restart this program";
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('events',6);
COMMIT;
PRAGMA user_version = 2;
