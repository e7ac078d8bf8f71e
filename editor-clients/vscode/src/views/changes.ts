// The rows of the Agents view that show changes.

import type { Part } from "../changes";
import type { Agent, Change, Warning } from "../protocol";
import { counted, joined } from "../text";
import { icon, note, type Row } from "./tree";

const ICONS = { added: "diff-added", modified: "diff-modified", deleted: "diff-removed" };

/** It starts closed, so that an agent at work does not push the others down. */
export function changesRow(agent: Agent, changes: Change[]): Row<Agent> {
  const turns = [...new Set(changes.map(({ turn }) => turn))].sort((a, b) => b - a);
  const children = turns.map((turn) => {
    const own = changes.filter((change) => change.turn === turn);
    return {
      key: String(turn),
      subject: { agent, turn },
      label: `Turn ${turn}`,
      description: counted(own.length, "file"),
      actions: ["undoPart"],
      isOpen: turn === turns[0],
      children: own.map((change) => fileRow({ agent, turn, change })),
    };
  });
  const label = `${counted(new Set(changes.map(({ uri }) => uri)).size, "file")} changed`;
  return { key: "changes", subject: agent, label, iconPath: icon("diff"), actions: ["undoAll"], children };
}

export function warningRow(warning: Warning): Row<Warning> {
  const row = note(warning.text, icon("warning", "list.warningForeground"));
  return { ...row, key: warning.id, subject: warning, actions: ["undoWarning", "keep"] };
}

function fileRow(part: Part & { change: Change }): Row<Part> {
  const { path, change, sure, breach } = part.change;
  const { id, name, workspace } = part.agent; // the rest changes with each call, and would redraw the row
  return {
    ...note(path, icon(ICONS[change], breach ? "list.warningForeground" : undefined)),
    key: part.change.uri,
    subject: part,
    description: joined(breach && "breach", !sure && "not sure"),
    actions: ["undoPart"],
    command: {
      title: "Show the Diff",
      command: "agentModes.showChange",
      arguments: [{ ...part, agent: { id, name, workspace } }],
    },
  };
}
