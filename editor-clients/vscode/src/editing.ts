import * as vscode from "vscode";
import { confirms, pick, STAYS_OPEN } from "./picking";
import type { Server } from "./server";
import { label } from "./text";

const SCOPES = [
  { label: "project", description: "For this project, in .roomodes" },
  { label: "global", description: "For all your projects" },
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
  const name = (
    await vscode.window.showInputBox({ title: "New Mode", prompt: "Its name", ...STAYS_OPEN })
  )?.trim();
  const scope = name && (await pickScope(server));
  if (name && scope) {
    await server.request("modes/create", { name, scope });
    await vscode.commands.executeCommand("setContext", "agentModes.hasMade", true);
    await openFile(server, scope);
    await vscode.commands.executeCommand("cursorBottom");
  }
}

async function pickScope(server: Server): Promise<"project" | "global" | undefined> {
  if (!server.folder) {
    return "global";
  }
  return (await vscode.window.showQuickPick(SCOPES, { title: "Keep It in Which File?", ...STAYS_OPEN }))
    ?.label;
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
