import * as vscode from "vscode";
import type { Approval } from "../protocol";
import type { Server } from "../server";
import { counted, folderName, joined } from "../text";
import { icon, note, type Row, Tree } from "./tree";

const PREVIEWS = { diff: "Show the diff", shellscript: "Show the whole command", json: "Show its input" };

export function requestsView(server: Server): Tree<Approval> {
  let clocks: Row<Approval>[] = [];
  const tree = new Tree("requests", server, async () => {
    clocks = [...server.approvals.values()].map((subject) => ({ subject, iconPath: icon("watch") }));
    clocks.forEach(wind);
    return clocks.map(row);
  });
  // Only the clocks are drawn again, so that a button does not move from under the pointer.
  tree.every(1_000, () => {
    for (const clock of clocks) {
      wind(clock);
      tree.redraw(clock);
    }
  });
  let first: Row<Approval> | undefined;
  // VS Code shows a row's buttons only while it is selected or under the pointer.
  const selectFirst = () => {
    if (first && tree.view.visible && !server.approvals.has(tree.view.selection[0]?.id ?? "")) {
      tree.view.reveal(first).then(undefined, () => undefined); // it may have ended meanwhile
    }
  };
  tree.onDidLoad((rows) => {
    tree.setBadge(server.approvals.size, `${counted(server.approvals.size, "request")} waiting`);
    first = rows[0];
    selectFirst();
  });
  tree.view.onDidChangeVisibility(selectFirst); // loading again could swallow the user's first click
  return tree;
}

function wind(clock: Row<Approval>): void {
  const seconds = Math.max(Math.round((Date.parse(clock.subject.expiresAt) - Date.now()) / 1000), 0);
  clock.label = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")} left`;
  clock.description = joined(clock.subject.asker, folderName(clock.subject.workspace));
}

function row(clock: Row<Approval>): Row<Approval> {
  const approval = clock.subject;
  return {
    subject: approval,
    id: approval.id,
    label: approval.title,
    iconPath: icon("question", "list.warningForeground"),
    tooltip: approval.prompt.map(({ text }) => text).join("\n"),
    actions: approval.choices.map(({ command }) => command.replace("modes.", "")),
    collapsibleState: vscode.TreeItemCollapsibleState.Expanded,
    children: () => [clock, ...details(approval)],
  };
}

function details({ id, kind, grants, prompt, preview }: Approval): Row[] {
  const lines = (wanted: string, iconName: string) =>
    prompt.filter((line) => line.kind === wanted).map(({ text }) => note(text, icon(iconName)));
  const rows = grants.map((grant) => note(grant, icon(kind === "switch" ? "add" : "tools")));
  if (preview) {
    const command = { title: "Review", command: "agentModes.review", arguments: [id] };
    rows.push({ ...note(PREVIEWS[preview.language], icon("eye", "textLink.foreground")), command });
  }
  return [...lines("reason", "comment"), ...rows, ...lines("terms", "info")];
}
