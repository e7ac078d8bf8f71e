import * as vscode from "vscode";

const SCHEME = "agent-modes";

/** Texts that are only for reading, such as a diff. The ending of a path picks its language. */
class Documents implements vscode.TextDocumentContentProvider {
  private readonly texts = new Map<string, string>();
  private readonly changes = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changes.event;

  register(): vscode.Disposable {
    return vscode.workspace.registerTextDocumentContentProvider(SCHEME, this);
  }

  provideTextDocumentContent(uri: vscode.Uri): string {
    return this.texts.get(uri.path) ?? "";
  }

  put(path: string, text: string): vscode.Uri {
    const uri = vscode.Uri.from({ scheme: SCHEME, path });
    this.texts.set(path, text);
    this.changes.fire(uri);
    return uri;
  }

  /** Opens a diff or a command in our own language, whose long lines wrap. */
  async preview(path: string, text: string): Promise<void> {
    const document = await vscode.workspace.openTextDocument(this.put(path, text));
    await vscode.languages.setTextDocumentLanguage(document, "agent-modes-preview");
    await vscode.window.showTextDocument(document.uri, { preserveFocus: true });
  }

  /** Closes each document whose path passes a test. */
  async close(isOver: (path: string) => boolean): Promise<void> {
    for (const path of [...this.texts.keys()].filter(isOver)) {
      this.texts.delete(path);
    }
    const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
    const over = tabs.filter(({ input }) => {
      const uri =
        (input instanceof vscode.TabInputText && input.uri) ||
        (input instanceof vscode.TabInputTextDiff && input.modified);
      return uri && uri.scheme === SCHEME && isOver(uri.path);
    });
    await vscode.window.tabGroups.close(over, true);
  }
}

export const documents = new Documents();
