import type * as vscode from "vscode";
import type { Agent, Change } from "../protocol";
import type { Server } from "../server";
import { ago, counted, folderName, joined } from "../text";
import { changesRow, warningRow } from "./changes";
import { badge, icon, type Row, Tree } from "./tree";

const ICONS: Record<Agent["status"], vscode.ThemeIcon> = {
  working: icon("hubot"),
  waiting: icon("question", "list.warningForeground"),
  idle: icon("hubot", "disabledForeground"),
  ended: icon("circle-outline", "disabledForeground"),
};

export function agentsView(server: Server): Tree {
  const tree: Tree = new Tree("agents", server, async () => {
    const [agents, warnings, changes] = await Promise.all([
      server.fromEachFolder(async (scope) => (await server.request("modes/agents", scope)).agents),
      server.warnings(),
      server.fromEachFolder(async (scope) => {
        const found = (await server.request("modes/changes", scope)).changes;
        return found.map((change) => ({ ...change, id: `${change.agent} ${change.turn} ${change.uri}` }));
      }),
    ]);
    return {
      rows: [...warnings.map(warningRow), ...rowsUnder(null, agents, changes)],
      badge: badge(warnings.length, counted(warnings.length, "warning")),
    };
  });
  tree.every(10_000, () => tree.view.visible && tree.reload());
  return tree;
}

function rowsUnder(parent: string | null, agents: Agent[], changes: Change[]): Row<Agent>[] {
  return agents.filter((agent) => agent.parent === parent).map((agent) => row(agent, agents, changes));
}

function row(agent: Agent, agents: Agent[], changes: Change[]): Row<Agent> {
  const isSubagent = agent.parent !== null;
  const name = isSubagent ? (agent.type ?? "subagent") : agent.name;
  const mode = agent.hasOwnMode ? `${agent.modeTitle} (own)` : agent.modeTitle;
  const place = !isSubagent && (agent.place || folderName(agent.workspace));
  const title = agent.title ?? "(no prompt yet)";
  const tooltip = [!isSubagent && title, `${name} in ${mode}`, agent.folder].filter(Boolean).join("\n");
  const actions = [!isSubagent && "switchAgent", agent.hasOwnMode && "rejoin"];
  const task = { key: "task", subject: agent, description: title, label: "", tooltip, actions };
  const own = changes.filter((change) => change.agent === agent.id);
  return {
    key: agent.id,
    rank: 1,
    subject: agent,
    label: joined(name, mode),
    description: joined(agent.status, place, agent.status !== "working" && ago(agent.lastSeen)),
    iconPath: ICONS[agent.status],
    tooltip,
    actions,
    isOpen: true,
    children: [
      ...(isSubagent ? [] : [task]),
      ...rowsUnder(agent.id, agents, changes),
      ...(own.length ? [changesRow(agent, own)] : []),
    ],
  };
}
