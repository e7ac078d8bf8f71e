import * as vscode from "vscode";
import type { Server } from "./server";
import { label } from "./text";

export async function openModes(server: Server, scope: "project" | "global"): Promise<void> {
  const uri = vscode.Uri.parse((await server.request("modes/files"))[scope]);
  const create = new vscode.WorkspaceEdit();
  create.createFile(uri, { ignoreIfExists: true });
  await vscode.workspace.applyEdit(create);
  await vscode.window.showTextDocument(uri);
}

/** Creates a mode that can only read, and opens its file for the user to say more. */
export async function newMode(server: Server): Promise<void> {
  const { modes } = await server.request("modes/list", { all: true });
  const slugOf = (name: string) => (name.toLowerCase().match(/[a-z0-9]+/g) ?? []).join("-");
  const name = await vscode.window.showInputBox({
    title: "New Mode",
    prompt: "Its name",
    validateInput: (typed) =>
      modes.some(({ slug }) => slug === slugOf(typed)) ? "That name is taken." : undefined,
  });
  const scopes = [{ label: "project" }, { label: "global" }] as const;
  const picked = name && (await vscode.window.showQuickPick(scopes, { title: "Keep It in Which File?" }));
  if (name && picked) {
    const definition = { slug: slugOf(name), name, roleDefinition: `You are ${name}.`, groups: ["read"] };
    await server.request("modes/save", { definition, scope: picked.label });
    await openModes(server, picked.label);
    await vscode.commands.executeCommand("cursorBottom");
  }
}

export async function deleteMode(server: Server): Promise<void> {
  const { modes } = await server.request("modes/list", { all: true });
  const items = modes
    .filter(({ source }) => source !== "builtin")
    .map((mode) => ({ label: label(mode), description: `${mode.slug} · ${mode.source}`, mode }));
  const mode = (await vscode.window.showQuickPick(items, { title: "Delete Mode" }))?.mode;
  if (mode && (await vscode.window.showWarningMessage(`Delete "${mode.slug}"?`, { modal: true }, "Delete"))) {
    await server.request("modes/delete", {
      mode: mode.slug,
      scope: mode.source === "project" ? "project" : "global",
    });
  }
}
