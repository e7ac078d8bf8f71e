import * as vscode from "vscode";
import type { Params } from "./protocol";
import type { Server } from "./server";

type State = Params["modes/noteBuffer"]["state"];

/** Tells the server which files have unsaved changes, so that no undo goes under them, and of each save. */
export function reportBuffers(server: Server): vscode.Disposable {
  const unsaved = new Set<string>();

  function report(uri: vscode.Uri, state: State): void {
    const name = uri.toString();
    const isNews = state === "saved" || (state === "unsaved") !== unsaved.has(name);
    if (uri.scheme !== "file" || server.state !== "running" || !isNews) {
      return;
    }
    if (state === "unsaved") {
      unsaved.add(name);
    } else {
      unsaved.delete(name);
    }
    server.request("modes/noteBuffer", { uri: name, state, document: undefined }).catch(() => undefined);
  }

  function follow(document: vscode.TextDocument): void {
    report(document.uri, document.isDirty ? "unsaved" : "clean");
  }

  return vscode.Disposable.from(
    vscode.workspace.onDidChangeTextDocument(({ document }) => follow(document)),
    vscode.workspace.onDidSaveTextDocument(({ uri }) => report(uri, "saved")),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => report(uri, "clean")),
    server.onDidChange(() => {
      if (server.state === "running") {
        vscode.workspace.textDocuments.forEach(follow);
      } else {
        unsaved.clear(); // a new server knows of none
      }
    }),
  );
}
