import * as vscode from "vscode";
import type { Server } from "./server";

const SETTING = "agentModes.markLockedFiles";

/** Marks the files that the current mode may not edit. VS Code asks only about those on show. */
export class LockedFiles implements vscode.FileDecorationProvider {
  private readonly changes = new vscode.EventEmitter<undefined>();
  readonly onDidChangeFileDecorations = this.changes.event;
  private readonly subscriptions: vscode.Disposable;

  constructor(private readonly server: Server) {
    this.subscriptions = vscode.Disposable.from(
      vscode.window.registerFileDecorationProvider(this),
      server.onDidChange(() => this.changes.fire(undefined)),
      vscode.workspace.onDidChangeConfiguration(
        (event) => event.affectsConfiguration(SETTING) && this.changes.fire(undefined),
      ),
    );
  }

  async provideFileDecoration(uri: vscode.Uri): Promise<vscode.FileDecoration | undefined> {
    const folder = vscode.workspace.getWorkspaceFolder(uri);
    if (!vscode.workspace.getConfiguration().get(SETTING) || uri.scheme !== "file" || !folder) {
      return undefined;
    }
    if ((await vscode.workspace.fs.stat(uri)).type & vscode.FileType.Directory) {
      return undefined;
    }
    const { decision, reason } = await this.server.request("modes/checkTool", {
      workspace: folder.uri.toString(),
      document: uri.toString(),
      tool: "write_to_file",
      paths: [uri.fsPath],
    });
    return decision === "deny" ? new vscode.FileDecoration("⊘", reason) : undefined;
  }

  dispose(): void {
    this.subscriptions.dispose();
  }
}
