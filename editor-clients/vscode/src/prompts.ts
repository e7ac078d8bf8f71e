// An agent's request: its notification, what it would do, and the user's answer.

import * as vscode from "vscode";
import { documents } from "./documents";
import { type Notice, Notices } from "./notices";
import type { Approval } from "./protocol";
import type { Server } from "./server";
import { folderAmongMany, link, shortened, withoutBrackets, withoutIcons } from "./text";
import type { Row } from "./views/tree";

const REACTION_MS = 3_000; // for which a click may still be meant for a request that has gone
const REQUEST_PATH = /^\/request\/(\w+)\//;

/** A request's id, its row, or the document that shows it. */
export type Named = string | Row<Approval> | vscode.Uri | undefined;

export class Prompts {
  private readonly notices = new Notices();
  private wasShowing = false;
  private emptiedAt = 0;

  constructor(private readonly server: Server) {}

  update(): void {
    const { approvals } = this.server;
    const isFirst = approvals.size === 1 && !this.wasShowing && Date.now() > this.emptiedAt + REACTION_MS;
    this.notices.show([...approvals.values()].map((approval) => notice(approval, isFirst)));
    if (this.wasShowing && approvals.size === 0) {
      this.emptiedAt = Date.now();
    }
    this.wasShowing = approvals.size > 0;
    void documents.close(
      (path) => REQUEST_PATH.test(path) && !approvals.has(REQUEST_PATH.exec(path)?.[1] ?? ""),
    );
  }
}

/**
 * A call that has a diff or a command to read is approved beside that, and not from here.
 * Nor is a request that is not the first, since its notification may slide into another's place.
 */
function notice(approval: Approval, isFirst: boolean): Notice {
  const { id, choices, preview } = approval;
  const links = [link("Review", "agentModes.review", id)];
  if (isFirst && !preview && choices[0]) {
    links.push(link(choices[0].title, choices[0].command, id));
  }
  return {
    key: id,
    text: `${withoutBrackets(shortened(headline(approval), 200))} ${links.join(" · ")}`,
    button: "Reject",
    onButton: () => vscode.commands.executeCommand("modes.reject", id),
  };
}

function headline(approval: Approval): string {
  return [folderAmongMany(approval.workspace), approval.prompt[0]?.text].filter(Boolean).join(": ");
}

export async function review(server: Server, id: string): Promise<void> {
  await vscode.commands.executeCommand("agentModes.requests.focus");
  const waiting = server.approvals.get(id);
  const preview = (waiting ?? (await server.missed()).find((each) => each.id === id))?.preview;
  if (preview) {
    await documents.preview(`/${waiting ? "request" : "missed"}/${id}/Request ${id}`, preview.text);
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
  const [approval, ...others] = server.approvals.size ? server.approvals.values() : await server.missed();
  if (!approval) {
    return void vscode.window.showInformationMessage("No request is waiting.");
  }
  await review(server, approval.id);
  const ended = new vscode.CancellationTokenSource();
  const isWaiting = server.approvals.has(approval.id);
  const watching = server.onDidChange(
    () => server.approvals.has(approval.id) === isWaiting || ended.cancel(),
  );
  // Reject comes first, because Enter takes the first.
  const choices = [...approval.choices].sort((a, b) => Number(a.approve) - Number(b.approve));
  const grants = approval.prompt.find(({ kind }) => kind === "grants")?.text ?? "";
  const items = choices.map(({ title, command, approve }) => ({
    label: title,
    detail: approve ? withoutIcons(grants) : undefined,
    command,
  }));
  const placeHolder = others.length ? `${others.length} more waiting after this one` : undefined;
  const options = { title: withoutIcons(headline(approval)), placeHolder, ignoreFocusOut: true };
  const picked = await vscode.window.showQuickPick(items, options, ended.token);
  watching.dispose();
  if (picked) {
    await answer(server, approval.id, picked.command);
  }
}
