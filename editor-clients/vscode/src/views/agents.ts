import * as vscode from "vscode";
import type { Agent } from "../protocol";
import type { Server } from "../server";
import { ago, folderName, joined } from "../text";
import { icon, type Row, Tree } from "./tree";

export function agentsView(server: Server): Tree<Agent> {
  const tree = new Tree("agents", server, async () => {
    const agents = await server.fromEachFolder(
      async (scope) => (await server.request("modes/agents", scope)).agents,
    );
    return agents.map(row);
  });
  tree.every(30_000, () => tree.view.visible && tree.reload());
  return tree;
}

function row(agent: Agent): Row<Agent> {
  const place = agent.place || folderName(agent.workspace);
  const title = agent.title ?? "(no prompt yet)";
  const tooltip = [title, `${agent.name} in ${agent.modeTitle}`, agent.folder].join("\n");
  const actions = ["switchAgent"];
  return {
    subject: agent,
    id: agent.id,
    label: agent.modeTitle,
    description: joined(agent.name, place, ago(agent.lastSeen)),
    iconPath: icon("hubot"),
    tooltip,
    actions,
    collapsibleState: vscode.TreeItemCollapsibleState.Expanded,
    children: () => [{ subject: agent, description: title, label: "", tooltip, actions }],
  };
}
