import * as vscode from "vscode";
import type { Approval, PromptLine } from "./protocol";
import type { Server } from "./server";
import { shortened, withoutLinks } from "./text";

type Limits = Partial<Record<PromptLine["kind"], number>>;

// VS Code cuts a notification at 1,000 characters.
const SHOWN: Limits = { grants: 300, reason: 150 };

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
    const id = encodeURIComponent(JSON.stringify([approval.id]));
    const links = approval.choices.map((choice) => `[${choice.title}](command:${choice.command}?${id})`);
    // Our links come first: an open bracket in the agent's text would swallow any that followed.
    const title = [...links, withoutLinks(describe(approval, SHOWN).join(" "))].join(" · ");
    const ended = new Promise<void>((withdraw) => this.shown.set(approval.id, withdraw));
    const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
    vscode.window.withProgress(options, (_, token) => {
      token.onCancellationRequested(() => vscode.commands.executeCommand("agentModes.reject", approval.id));
      return ended;
    });
  }
}

/** The server's lines for a request. With `limits`, the long ones are cut. */
export function describe(approval: Approval, limits: Limits = {}): string[] {
  const isOneOfMany = (vscode.workspace.workspaceFolders?.length ?? 0) > 1;
  const folder = vscode.Uri.parse(approval.workspace).path.split("/").pop();
  return approval.prompt.map(({ kind, text }) => {
    if (kind === "title" && isOneOfMany) {
      return `In ${folder}, ${text}`;
    }
    const shown = shortened(text, limits[kind] ?? Infinity);
    return kind === "grants" && shown !== text
      ? `${shown} (click the mode in the status bar to see it all)`
      : shown;
  });
}
