import * as vscode from "vscode";
import type { Agent } from "../protocol";
import type { Server } from "../server";
import { ago, counted, folderName, joined } from "../text";
import { turnRows, warningRow } from "./changes";
import { icon, type Row, Tree } from "./tree";

const ICONS: Record<Agent["status"], vscode.ThemeIcon> = {
  working: icon("hubot"),
  waiting: icon("question", "list.warningForeground"),
  idle: icon("hubot", "disabledForeground"),
  ended: icon("circle-outline", "disabledForeground"),
};

export function agentsView(server: Server): Tree<unknown> {
  const tree: Tree<unknown> = new Tree<unknown>("agents", server, async () => {
    const [agents, warnings] = await Promise.all([
      server.fromEachFolder(async (scope) => (await server.request("modes/agents", scope)).agents),
      server.fromEachFolder(async (scope) => (await server.request("modes/warnings", scope)).warnings),
    ]);
    tree.setBadge(warnings.length, counted(warnings.length, "warning"));
    return [...warnings.map(warningRow), ...rowsUnder(server, null, agents)];
  });
  tree.every(30_000, () => tree.view.visible && tree.reload());
  return tree;
}

function rowsUnder(server: Server, parent: string | null, agents: Agent[]): Row<Agent>[] {
  return agents.filter((agent) => agent.parent === parent).map((agent) => row(server, agent, agents));
}

function row(server: Server, agent: Agent, agents: Agent[]): Row<Agent> {
  const isSubagent = agent.parent !== null;
  const name = isSubagent ? (agent.type ?? "subagent") : agent.name;
  const place = !isSubagent && (agent.place || folderName(agent.workspace));
  const title = agent.title ?? "(no prompt yet)";
  const tooltip = [!isSubagent && title, `${name} in ${agent.modeTitle}`, agent.folder]
    .filter(Boolean)
    .join("\n");
  const actions = [!isSubagent && "switchAgent"];
  const prompt = isSubagent ? [] : [{ subject: agent, description: title, label: "", tooltip, actions }];
  const children = [...prompt, ...rowsUnder(server, agent.id, agents)];
  const { Expanded, None } = vscode.TreeItemCollapsibleState;
  return {
    subject: agent,
    id: agent.id,
    label: agent.modeTitle,
    description: joined(name, place, agent.status, ago(agent.lastSeen)),
    iconPath: ICONS[agent.status],
    tooltip,
    actions: [...actions, agent.changedFiles > 0 && "undoAll"],
    collapsibleState: children.length ? Expanded : None,
    children: async () => [...children, ...(agent.changedFiles ? await turnRows(server, agent) : [])],
  };
}
