import * as vscode from "vscode";
import { confirms, pick } from "./picking";
import type { Server } from "./server";
import { label } from "./text";

const SCOPES = [
  { scope: "project", label: "For this project", description: "in .roomodes", alwaysShow: true },
  { scope: "global", label: "For all your projects", alwaysShow: true },
] as const;

export async function openFile(server: Server, which: "project" | "global" | "settings"): Promise<void> {
  const uri = vscode.Uri.parse(
    (await server.request("modes/files", { createSettings: which === "settings" }))[which],
  );
  const create = new vscode.WorkspaceEdit();
  create.createFile(uri, { ignoreIfExists: true });
  await vscode.workspace.applyEdit(create);
  await vscode.window.showTextDocument(uri);
}

/** Creates a mode that can only read, and opens its file for the user to say more. */
export async function newMode(server: Server): Promise<void> {
  const { name, scope } = await askForName(server);
  if (name && scope) {
    await server.request("modes/create", { name, scope });
    await vscode.commands.executeCommand("setContext", "agentModes.hasMade", true);
    await openFile(server, scope);
    await vscode.commands.executeCommand("cursorBottom");
  }
}

/** This is one picker, since the walkthrough takes the focus from a second. */
function askForName(server: Server): Promise<{ name?: string; scope?: "project" | "global" }> {
  const picker = vscode.window.createQuickPick<(typeof SCOPES)[number]>();
  picker.title = "New Mode";
  picker.placeholder = "Its name";
  picker.items = SCOPES.filter(({ scope }) => server.folder || scope === "global");
  picker.ignoreFocusOut = true;
  picker.show();
  return new Promise((resolve) => {
    picker.onDidAccept(() => {
      if (picker.value.trim()) {
        resolve({ name: picker.value.trim(), scope: (picker.selectedItems[0] ?? picker.items[0])?.scope });
        picker.hide();
      }
    });
    picker.onDidHide(() => {
      resolve({});
      picker.dispose();
    });
  });
}

export async function deleteMode(server: Server): Promise<void> {
  const { modes } = await server.request("modes/list", { all: true });
  const items = modes
    .filter(({ source }) => source !== "builtin")
    .map((mode) => ({ label: label(mode), description: `${mode.slug} · ${mode.source}`, mode }));
  const mode = (await pick(items, { title: "Delete Mode" }, "You have no modes of your own to delete."))
    ?.mode;
  if (mode && (await confirms(`Delete "${mode.slug}"?`, "Its rules files stay.", "Delete"))) {
    await server.request("modes/delete", {
      mode: mode.slug,
      scope: mode.source === "project" ? "project" : "global",
    });
  }
}
