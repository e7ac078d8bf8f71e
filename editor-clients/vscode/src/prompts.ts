import * as vscode from "vscode";
import type { Approval } from "./protocol";
import type { Server } from "./server";
import { shortened, withoutLinks } from "./text";

// VS Code cuts a notification at 1,000 characters.
const SHOWN = { grants: 400, reason: 200 };

/** A progress notification is the one kind that takes no focus and can be withdrawn. */
export class Prompts {
  private readonly shown = new Map<string, () => void>();

  constructor(private readonly server: Server) {}

  update(): void {
    for (const [id, withdraw] of this.shown) {
      if (!this.server.approvals.has(id)) {
        withdraw();
        this.shown.delete(id);
      }
    }
    for (const approval of this.server.approvals.values()) {
      if (!this.shown.has(approval.id)) {
        this.show(approval);
      }
    }
  }

  private show(approval: Approval): void {
    const link = (label: string, command: string) =>
      `[${label}](command:agentModes.${command}?${encodeURIComponent(JSON.stringify([approval.id]))})`;
    const details = withoutLinks(describe(approval, SHOWN).join(" "));
    // Our links come first: an open bracket in the agent's text would swallow any that followed.
    const title = `${link("Approve", "approve")} · ${link("Reject", "reject")} · ${details}`;
    const ended = new Promise<void>((withdraw) => this.shown.set(approval.id, withdraw));
    const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
    vscode.window.withProgress(options, (_, token) => {
      token.onCancellationRequested(() => vscode.commands.executeCommand("agentModes.reject", approval.id));
      return ended;
    });
  }
}

export function describe(approval: Approval, shown = { grants: Infinity, reason: Infinity }): string[] {
  const deadline = new Date(approval.expiresAt).toLocaleTimeString();
  const grants = approval.grants.join("; ") || "nothing";
  const rest = grants.length > shown.grants ? " (click the mode in the status bar to see it all)" : "";
  const isOneOfMany = (vscode.workspace.workspaceFolders?.length ?? 0) > 1;
  const folder = isOneOfMany ? ` in ${vscode.Uri.parse(approval.workspace).path.split("/").pop()}` : "";
  const isSwitch = approval.kind === "switch";
  return [
    `${approval.asker} asks${folder}: ${approval.title}`,
    `Answer by ${deadline}.`,
    `${isSwitch ? "Newly granted" : "Call"}: ${shortened(grants, shown.grants)}${rest}.`,
    isSwitch && `This applies to every agent in session "${approval.session}".`,
    approval.reason && `Reason: ${shortened(approval.reason, shown.reason)}`,
  ].filter((line): line is string => !!line);
}
