// An agent's request: its notification, what it would do, and the user's answer.

import * as vscode from "vscode";
import { documents } from "./documents";
import { Notices } from "./notices";
import type { Approval } from "./protocol";
import type { Server } from "./server";
import { inFolder, shortened, withoutIcons, withoutLinks } from "./text";
import type { Row } from "./views/tree";

const ENDINGS = { diff: "diff", shellscript: "sh", json: "json" };
const REQUEST_PATH = /^\/request\/(\w+)\//;

/** A request's id, its row, or the document that shows it. */
export type Named = string | Row<Approval> | vscode.Uri | undefined;

export class Prompts {
  private readonly notices = new Notices();

  constructor(private readonly server: Server) {}

  update(): void {
    const { approvals } = this.server;
    this.notices.show([...approvals.values()].map(notice));
    void documents.close(
      (path) => REQUEST_PATH.test(path) && !approvals.has(REQUEST_PATH.exec(path)?.[1] ?? ""),
    );
  }
}

/** A call that has a diff or a command to read is approved beside that, and not from here. */
function notice(approval: Approval): string {
  const link = (title: string, command: string) =>
    `[${title}](command:${command}?${encodeURIComponent(JSON.stringify([approval.id]))})`;
  const choices = approval.choices.filter((choice) => !(choice.approve && approval.preview));
  const links = [
    link("Review", "agentModes.review"),
    ...choices.map((each) => link(each.title, each.command)),
  ];
  // Our links come first: an open bracket in the agent's text would swallow any that followed.
  return [...links, withoutLinks(shortened(headline(approval), 90))].join(" · ");
}

function headline(approval: Approval): string {
  return inFolder(approval.workspace, approval.prompt[0]?.text ?? "");
}

export async function review(server: Server, id: string): Promise<void> {
  await vscode.commands.executeCommand("agentModes.requests.focus");
  await showPreview(server.approvals.get(id));
}

async function showPreview(approval: Approval | undefined): Promise<void> {
  if (approval?.preview) {
    const { language, text } = approval.preview;
    const uri = documents.put(`/request/${approval.id}/Request ${approval.id}.${ENDINGS[language]}`, text);
    await vscode.window.showTextDocument(uri, { preserveFocus: true });
  }
}

/** Gives an answer through the server's own command, which tells the user if it comes too late. */
export async function answer(server: Server, named: Named, command: string): Promise<void> {
  if (named === undefined) {
    return pickAnswer(server);
  }
  await vscode.commands.executeCommand(command, idOf(named));
}

function idOf(named: NonNullable<Named>): string {
  if (named instanceof vscode.Uri) {
    return REQUEST_PATH.exec(named.path)?.[1] ?? named.path;
  }
  return typeof named === "string" ? named : named.subject.id;
}

/** For the keyboard. Unlike a dialog, a picker can be taken away when its request ends. */
export async function pickAnswer(server: Server): Promise<void> {
  const [approval, ...others] = server.approvals.values();
  if (!approval) {
    return void vscode.window.showInformationMessage("No request is waiting.");
  }
  await review(server, approval.id);
  const ended = new vscode.CancellationTokenSource();
  const watching = server.onDidChange(() => server.approvals.has(approval.id) || ended.cancel());
  // Reject comes first, because Enter takes the first.
  const choices = [...approval.choices].sort((a, b) => Number(a.approve) - Number(b.approve));
  const grants = approval.prompt.find(({ kind }) => kind === "grants")?.text ?? "";
  const items = choices.map(({ title, command, approve }) => ({
    label: title,
    detail: approve ? withoutIcons(grants) : undefined,
    command,
  }));
  const placeHolder = others.length ? `${others.length} more waiting after this one` : undefined;
  const options = { title: headline(approval), placeHolder, ignoreFocusOut: true };
  const picked = await vscode.window.showQuickPick(items, options, ended.token);
  watching.dispose();
  if (picked) {
    await answer(server, approval.id, picked.command);
  }
}
