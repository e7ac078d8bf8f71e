import * as vscode from "vscode";
import type { Agent } from "../protocol";
import type { Server } from "../server";
import { ago, folderName, joined } from "../text";
import { icon, type Row, Tree } from "./tree";

const ICONS: Record<Agent["status"], vscode.ThemeIcon> = {
  working: icon("hubot"),
  waiting: icon("question", "list.warningForeground"),
  idle: icon("hubot", "disabledForeground"),
  ended: icon("circle-outline", "disabledForeground"),
};

export function agentsView(server: Server): Tree<Agent> {
  const tree = new Tree("agents", server, async () => {
    const agents = await server.fromEachFolder(
      async (scope) => (await server.request("modes/agents", scope)).agents,
    );
    return rowsUnder(null, agents);
  });
  tree.every(30_000, () => tree.view.visible && tree.reload());
  return tree;
}

function rowsUnder(parent: string | null, agents: Agent[]): Row<Agent>[] {
  return agents.filter((agent) => agent.parent === parent).map((agent) => row(agent, agents));
}

function row(agent: Agent, agents: Agent[]): Row<Agent> {
  const isSubagent = agent.parent !== null;
  const name = isSubagent ? (agent.type ?? "subagent") : agent.name;
  const place = !isSubagent && (agent.place || folderName(agent.workspace));
  const title = agent.title ?? "(no prompt yet)";
  const tooltip = [!isSubagent && title, `${name} in ${agent.modeTitle}`, agent.folder]
    .filter(Boolean)
    .join("\n");
  const actions = [!isSubagent && "switchAgent"];
  const prompt = isSubagent ? [] : [{ subject: agent, description: title, label: "", tooltip, actions }];
  const children = [...prompt, ...rowsUnder(agent.id, agents)];
  const { Expanded, None } = vscode.TreeItemCollapsibleState;
  return {
    subject: agent,
    id: agent.id,
    label: agent.modeTitle,
    description: joined(name, place, agent.status, ago(agent.lastSeen)),
    iconPath: ICONS[agent.status],
    tooltip,
    actions,
    collapsibleState: children.length ? Expanded : None,
    children: () => children,
  };
}
