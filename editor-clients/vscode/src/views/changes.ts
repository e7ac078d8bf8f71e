// The rows of the Agents view that show changes.

import * as vscode from "vscode";
import type { Part } from "../changes";
import type { Agent, Change, Warning } from "../protocol";
import { type Server, within } from "../server";
import { counted, joined } from "../text";
import { icon, note, type Row } from "./tree";

const ICONS = { added: "diff-added", modified: "diff-modified", deleted: "diff-removed" };

/** A row for each turn in which an agent has changed files, the latest first. */
export async function turnRows(server: Server, agent: Agent): Promise<Row<Part>[]> {
  const { changes } = await server.request("modes/changes", { ...within(agent), agent: agent.id });
  const turns = [...new Set(changes.map(({ turn }) => turn))].sort((a, b) => b - a);
  const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
  return turns.map((turn) => {
    const own = changes.filter((change) => change.turn === turn);
    return {
      subject: { agent, turn },
      id: `${agent.id} ${turn}`,
      label: `Turn ${turn}`,
      description: counted(own.length, "file"),
      actions: ["undoPart"],
      collapsibleState: turn === turns[0] ? Expanded : Collapsed,
      children: () => own.map((change) => fileRow({ agent, turn, change })),
    };
  });
}

export function warningRow(warning: Warning): Row<Warning> {
  const row = note(warning.text, icon("warning", "list.warningForeground"));
  return { ...row, subject: warning, actions: ["undoWarning", "keep"] };
}

function fileRow(part: Part & { change: Change }): Row<Part> {
  const { path, change, sure, breach } = part.change;
  return {
    ...note(path, icon(ICONS[change], breach ? "list.warningForeground" : undefined)),
    subject: part,
    description: joined(breach && "breach", !sure && "not sure"),
    actions: ["undoPart"],
    command: { title: "Show the Diff", command: "agentModes.showChange", arguments: [part] },
  };
}
