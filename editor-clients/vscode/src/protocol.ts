// The parts of schemas/protocol.schema.json that this client uses.

export interface Mode {
  slug: string;
  name: string;
  description: string | null;
  icon: string | null;
  color: string | null;
  source: "project" | "global" | "builtin";
  autoRun: boolean;
  stale: boolean;
  trusted: boolean;
  protected: boolean;
  actionId: string;
}

export interface Session {
  workspace: string;
  session: string;
  mode: Mode;
  fellBackFrom: string | null;
  missedRequest: string | null;
  agentSeen: { name: string; at: string } | null;
}

export interface Tool {
  name: string;
  group: string;
  decision: "allow" | "ask";
  restriction: string | null;
}

export interface Approval {
  id: string;
  kind: "switch" | "tool";
  workspace: string;
  session: string;
  asker: string;
  title: string;
  reason: string;
  grants: string[];
  expiresAt: string;
}

export interface Run {
  id: string;
  name: string;
  status: string;
  cause: string | null;
  workspace: string;
}

/** Each request's result. */
export interface Results {
  "modes/list": { modes: Mode[] };
  "modes/current": Session;
  "modes/switch": Session;
  "modes/tools": { tools: Tool[] };
  "modes/files": { project: string; global: string; settings: string };
  "modes/requestSwitch": { outcome: string; message: string };
  "modes/answer": { outcome: string };
  "modes/setAutoRun": Mode;
  "modes/save": Mode;
  "modes/delete": { modes: Mode[] };
  "modes/runs/start": { runs: Run[] };
  "modes/runs/list": { runs: Run[] };
  "modes/trust": { modes: Mode[] };
}
