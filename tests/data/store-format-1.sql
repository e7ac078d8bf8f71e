-- A store in format 1, with /BASE for the test's folder. Every later version must open it.
BEGIN TRANSACTION;
CREATE TABLE announced (
        call TEXT NOT NULL, workspace TEXT NOT NULL, session TEXT NOT NULL, agent TEXT NOT NULL,
        expires_at REAL NOT NULL
    );
CREATE TABLE approvals (
        id TEXT PRIMARY KEY, workspace TEXT NOT NULL, session TEXT NOT NULL, kind TEXT NOT NULL,
        asker TEXT NOT NULL, title TEXT NOT NULL, reason TEXT NOT NULL, grants TEXT NOT NULL,
        expires_at REAL NOT NULL, subject TEXT NOT NULL, basis TEXT NOT NULL, rule TEXT, request_key TEXT,
        outcome TEXT
    );
INSERT INTO "approvals" VALUES('6277dc4e','/BASE/project','default','switch','An agent','Switch to Agent?','','["edit any file", "run commands", "use a browser", "use MCP servers", "auto-run edits, the browser and MCP"]',1.79818246143784022327e+09,'agent','114dfa902da9010625c42ef762015d4c',NULL,NULL,'timeout');
CREATE TABLE choices (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        kind TEXT NOT NULL, workspace TEXT NOT NULL, slug TEXT NOT NULL, value TEXT NOT NULL,
        UNIQUE (kind, workspace, slug)
    );
INSERT INTO "choices" VALUES(1,'trust','/BASE/project','docs','{"slug": "docs", "name": "Docs", "description": null, "roleDefinition": "", "whenToUse": null, "customInstructions": null, "autoRun": false, "fullAutoRun": false, "enabledTools": [], "enabledMcpServers": [], "allowedMcpServers": null, "icon": null, "color": null, "model": null, "useMax": false, "thinkingLevel": null, "autoFix": false, "shouldAutoApplyIfNoEditTool": false, "groups": ["read", ["edit", {"fileRegex": "^docs/"}]], "rulesFiles": []}');
INSERT INTO "choices" VALUES(2,'keybinding','/BASE/project','docs','"alt+d"');
INSERT INTO "choices" VALUES(3,'auto-run','/BASE/project','debug','{"autoRun": true, "fullAutoRun": true, "granted": {"slug": "debug", "name": "Debug", "description": "Finds a fault''s cause from runtime traces", "roleDefinition": "", "whenToUse": "When something fails and the cause is unknown.", "customInstructions": null, "autoRun": false, "fullAutoRun": false, "enabledTools": [], "enabledMcpServers": [], "allowedMcpServers": null, "icon": "bug", "color": null, "model": null, "useMax": false, "thinkingLevel": null, "autoFix": false, "shouldAutoApplyIfNoEditTool": true, "groups": ["read", "edit", "command", "browser", "mcp"], "rulesFiles": []}}');
CREATE TABLE conversations (
        id TEXT PRIMARY KEY, workspace TEXT NOT NULL, session TEXT NOT NULL, agent TEXT NOT NULL, briefed TEXT
    );
INSERT INTO "conversations" VALUES('a','/BASE/project','default','codex',NULL);
CREATE TABLE entries (
        path TEXT NOT NULL, slug TEXT NOT NULL, position INTEGER NOT NULL, definition TEXT, problem TEXT,
        PRIMARY KEY (path, slug)
    );
INSERT INTO "entries" VALUES('/BASE/project/.roomodes','docs',0,'{"slug": "docs", "name": "Docs", "description": null, "roleDefinition": "You are docs.", "whenToUse": null, "customInstructions": null, "autoRun": false, "fullAutoRun": false, "enabledTools": [], "enabledMcpServers": [], "allowedMcpServers": null, "icon": null, "color": null, "model": null, "useMax": false, "thinkingLevel": null, "autoFix": false, "shouldAutoApplyIfNoEditTool": false, "groups": ["read", ["edit", {"fileRegex": "^docs/"}]], "rulesFiles": []}',NULL);
CREATE TABLE events (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        workspace TEXT NOT NULL, session TEXT NOT NULL, at REAL NOT NULL, kind TEXT NOT NULL,
        details TEXT NOT NULL
    );
INSERT INTO "events" VALUES(1,'/BASE/project','run-65783fb1',1.79818245893609118465e+09,'switch','{"mode": "background", "previous": "agent", "cause": "user", "lost": null, "asker": null}');
INSERT INTO "events" VALUES(2,'/BASE/project','run-65783fb1',1.79818245893638372417e+09,'run','{"id": "65783fb1", "status": "queued"}');
INSERT INTO "events" VALUES(3,'/BASE/project','run-65783fb1',1.79818246026694512364e+09,'run','{"id": "65783fb1", "status": "running"}');
INSERT INTO "events" VALUES(4,'/BASE/project','run-65783fb1',1798182460.329,'run','{"id": "65783fb1", "status": "finished"}');
INSERT INTO "events" VALUES(5,'/BASE/project','run-65783fb1',1.79818246093688035008e+09,'switch','{"mode": "agent", "previous": "background", "cause": "fallback", "lost": "background", "asker": null}');
INSERT INTO "events" VALUES(6,'/BASE/project','default',1.79818246104836559299e+09,'switch','{"mode": "docs", "previous": "agent", "cause": "user", "lost": null, "asker": null}');
INSERT INTO "events" VALUES(7,'/BASE/project','side',1.79818246124377846715e+09,'switch','{"mode": "debug", "previous": "agent", "cause": "user", "lost": null, "asker": null}');
INSERT INTO "events" VALUES(8,'/BASE/project','default',1.79818246143828368191e+09,'request','{"id": "6277dc4e"}');
INSERT INTO "events" VALUES(9,'/BASE/project','default',1.79818246144359374051e+09,'outcome','{"id": "6277dc4e", "outcome": "timeout"}');
INSERT INTO "events" VALUES(10,'/BASE/project','default',1.79818246151733350749e+09,'agent','{"name": "codex"}');
INSERT INTO "events" VALUES(11,'/BASE/project','default',1.79818246152294492724e+09,'denial','{"asker": "codex", "tool": "execute_command", "rule": "not-in-mode", "reason": "Mode \"docs\" does not allow execute_command with \"make\". Mode \"agent\" would allow it."}');
CREATE TABLE files (
        path TEXT PRIMARY KEY, stamp TEXT NOT NULL, digest TEXT NOT NULL, problem TEXT, settings TEXT
    );
INSERT INTO "files" VALUES('/BASE/project/.roomodes','0.1.0 2277889 261 1798182458574541749 1798182458574541749','0.1.0 ecedabd715915722baa736263805c4b5',NULL,'null');
INSERT INTO "files" VALUES('/BASE/agent-modes/config.toml','0.1.0 2278330 0 1798182460772345965 1798182460772345965','0.1.0 cae66941d9efbd404e4d88758ea67670',NULL,'{}');
CREATE TABLE remembered (
        workspace TEXT NOT NULL, session TEXT NOT NULL, call TEXT NOT NULL,
        PRIMARY KEY (workspace, session, call)
    );
CREATE TABLE runs (
        id TEXT PRIMARY KEY, workspace TEXT NOT NULL, is_supervised INTEGER NOT NULL, data TEXT NOT NULL
    );
INSERT INTO "runs" VALUES('65783fb1','/BASE/project',0,'{"id": "65783fb1", "workspace": "/BASE/project", "name": "true", "agent": "agent", "mode": "background", "model": null, "allow": [], "created_at": 1798182458.9117374, "branch": "agent-modes/true-65783fb1", "worktree": "/BASE/agent-modes/runs/65783fb1/tree", "folder": "/BASE/agent-modes/runs/65783fb1/tree", "git_folder": "/BASE/project/.git/worktrees/tree", "start": "f2f6a98bcfcd2a1dde2091105f50b62f5d4e1879", "applied": "f2f6a98bcfcd2a1dde2091105f50b62f5d4e1879", "prompts": [], "status": "finished", "cause": null, "supervisor": null, "is_ready": true, "is_set_up": true, "must_pause": false, "conversation": "one", "pull_request": null}');
CREATE TABLE sessions (
        workspace TEXT NOT NULL, name TEXT NOT NULL, slug TEXT NOT NULL, last_mode TEXT,
        fallen INTEGER NOT NULL, missed TEXT,
        PRIMARY KEY (workspace, name)
    );
INSERT INTO "sessions" VALUES('/BASE/project','run-65783fb1','background','[{"slug": "background", "name": "Background", "description": "Works unattended on a copy of the repository", "roleDefinition": "You work unattended on your own copy of the repository. Finish the task, test it, and report what you changed and what you assumed.", "whenToUse": "For a well-defined task that needs no conversation.", "customInstructions": null, "autoRun": false, "fullAutoRun": false, "enabledTools": [], "enabledMcpServers": [], "allowedMcpServers": null, "icon": "cloudTwo", "color": null, "model": null, "useMax": false, "thinkingLevel": null, "autoFix": false, "shouldAutoApplyIfNoEditTool": false, "groups": ["read", "edit", "command", "browser", "mcp"], "rulesFiles": []}, {"source": "builtin", "path": null, "trusted": true}]',1,NULL);
INSERT INTO "sessions" VALUES('/BASE/project','default','docs','[{"slug": "docs", "name": "Docs", "description": null, "roleDefinition": "You are docs.", "whenToUse": null, "customInstructions": null, "autoRun": false, "fullAutoRun": false, "enabledTools": [], "enabledMcpServers": [], "allowedMcpServers": null, "icon": null, "color": null, "model": null, "useMax": false, "thinkingLevel": null, "autoFix": false, "shouldAutoApplyIfNoEditTool": false, "groups": ["read", ["edit", {"fileRegex": "^docs/"}]], "rulesFiles": []}, {"source": "project", "path": "/BASE/project/.roomodes", "trusted": true}]',0,'agent');
INSERT INTO "sessions" VALUES('/BASE/project','side','debug','[{"slug": "debug", "name": "Debug", "description": "Finds a fault''s cause from runtime traces", "roleDefinition": "You find the cause of a fault. Reproduce it, test each guess against runtime evidence, fix the cause, and then remove the tracing that you added.", "whenToUse": "When something fails and the cause is unknown.", "customInstructions": null, "autoRun": true, "fullAutoRun": true, "enabledTools": [], "enabledMcpServers": [], "allowedMcpServers": null, "icon": "bug", "color": null, "model": null, "useMax": false, "thinkingLevel": null, "autoFix": false, "shouldAutoApplyIfNoEditTool": true, "groups": ["read", "edit", "command", "browser", "mcp"], "rulesFiles": []}, {"source": "builtin", "path": null, "trusted": true}]',0,NULL);
CREATE TABLE sightings (
        workspace TEXT NOT NULL, session TEXT NOT NULL, name TEXT NOT NULL, at REAL NOT NULL,
        PRIMARY KEY (workspace, session)
    );
INSERT INTO "sightings" VALUES('/BASE/project','default','codex',1.79818246151721215244e+09);
CREATE TABLE waiters (
        id INTEGER PRIMARY KEY AUTOINCREMENT, approval TEXT NOT NULL, presence TEXT NOT NULL
    );
CREATE INDEX pending ON approvals (workspace) WHERE outcome IS NULL;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('events',11);
INSERT INTO "sqlite_sequence" VALUES('choices',3);
INSERT INTO "sqlite_sequence" VALUES('waiters',1);
COMMIT;
PRAGMA user_version = 1;
