import * as vscode from "vscode";
import type { Event } from "../protocol";
import { type Server, within } from "../server";
import { counted, folderName, joined, withoutLinks } from "../text";
import { icon, type Row, Tree } from "./tree";

const SHOWN = 100;
const ICONS: Record<string, vscode.ThemeIcon> = {
  denial: icon("circle-slash", "list.errorForeground"),
  call: icon("check"),
  exception: icon("unlock"),
  switch: icon("arrow-swap"),
  widened: icon("warning", "list.warningForeground"),
  loosened: icon("warning", "list.warningForeground"),
  breach: icon("warning", "list.warningForeground"),
  discard: icon("warning", "list.warningForeground"),
  undo: icon("discard"),
};

export function activityView(server: Server): Tree<Event> {
  let unseen = 0;
  const tree: Tree<Event> = new Tree("activity", server, async () => {
    if (!tree.view.visible) {
      return []; // a busy agent would have it loaded for nothing
    }
    const events = await server.fromEachFolder(async (scope) => {
      const params = { ...scope, limit: SHOWN, kinds: Object.keys(ICONS) };
      return (await server.request("modes/log", params)).events;
    });
    return events.sort((a, b) => Number(b.id) - Number(a.id)).map(row);
  });
  const count = (more: number) => {
    unseen = tree.view.visible ? 0 : unseen + more;
    tree.setBadge(unseen, `${counted(unseen, "call")} denied`);
  };
  server.onDidLog(({ kind }) => count(Number(kind === "denial")));
  tree.view.onDidChangeVisibility(() => count(0));
  tree.reloadOn(server.onDidLog);
  tree.reloadOn(tree.view.onDidChangeVisibility);
  return tree;
}

function row(event: Event): Row<Event> {
  const time = new Date(event.at).toLocaleTimeString([], { timeStyle: "short" });
  const actions = [event.canAllowOnce && "allowOnce", event.limit !== null && "goToLimit"];
  const tooltip = [event.command ?? event.summary, event.reason].filter(Boolean).join("\n\n");
  const { Collapsed, Expanded, None } = vscode.TreeItemCollapsibleState;
  return {
    subject: event,
    id: event.id,
    label: event.summary,
    description: joined(failure(event), event.tool && event.agentName, folderName(event.workspace), time),
    iconPath: failure(event) ? icon("close") : ICONS[event.kind],
    tooltip,
    actions,
    collapsibleState: event.reason ? (event.canAllowOnce ? Expanded : Collapsed) : None,
    children: () => [{ subject: event, label: "", description: event.reason ?? "", tooltip }],
  };
}

function failure({ result, exitCode }: Event): string | false {
  if (result === "not-run") {
    return "not run";
  }
  return result === "failed" && (exitCode ? `exit ${exitCode}` : "failed");
}

export async function allowOnce(server: Server, { subject: event }: Row<Event>): Promise<void> {
  const { message } = await server.request("modes/allowOnce", { ...within(event), id: event.id });
  vscode.window.showInformationMessage(withoutLinks(message));
}

export async function goToLimit(_: Server, { subject: { limit } }: Row<Event>): Promise<void> {
  if (limit) {
    const selection = new vscode.Range(limit.line, 0, limit.line + 1, 0);
    await vscode.window.showTextDocument(vscode.Uri.parse(limit.uri), { selection });
  }
}
