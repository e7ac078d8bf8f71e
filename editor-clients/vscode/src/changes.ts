// Seeing what an agent has changed, and taking it back.

import * as vscode from "vscode";
import { documents } from "./documents";
import { confirms } from "./picking";
import type { Agent, Change, Params } from "./protocol";
import { type Server, within } from "./server";
import { counted, withoutLinks } from "./text";
import type { Row } from "./views/tree";

/** One turn of an agent, or one of its files. */
export interface Part {
  agent: Pick<Agent, "id" | "name" | "workspace">;
  turn: number;
  change?: Change;
}

interface Warned {
  id: string;
  workspace: string;
}

export async function showChange(server: Server, { agent, turn, change }: Required<Part>): Promise<void> {
  const params = { ...within(agent), agent: agent.id, turn, path: change.uri };
  const versions = await server.request("modes/changes/file", params);
  const [before, after] = (["before", "after"] as const).map((side) =>
    documents.put(`/change/${encodeURIComponent(agent.id)}/${turn}/${side}/${change.path}`, versions[side]),
  );
  const title = `${change.path} (${agent.name}, turn ${turn})`;
  await vscode.commands.executeCommand("vscode.diff", before, after, title);
}

export function undoPart(server: Server, { subject: { agent, turn, change } }: Row<Part>): Promise<void> {
  return undo(server, { ...within(agent), agent: agent.id, turn, paths: change && [change.uri] });
}

export async function undoAll(server: Server, { subject: agent }: Row<Agent>): Promise<void> {
  const question = `Undo the changes of ${agent.name} to ${counted(agent.changedFiles, "file")}?`;
  if (await confirms(question, "Later edits by others stay.", "Undo")) {
    await undo(server, { ...within(agent), agent: agent.id, all: true });
  }
}

export function redo(server: Server): Promise<void> {
  return undo(server, { document: undefined, redo: true });
}

export function undoWarning(server: Server, { subject }: Row<Warned>): Promise<void> {
  return undo(server, { ...within(subject), warning: subject.id });
}

export async function keep(server: Server, { subject }: Row<Warned>): Promise<void> {
  await server.request("modes/keep", { ...within(subject), warning: subject.id });
  server.changed();
}

async function undo(server: Server, params: Params["modes/undo"]): Promise<void> {
  const { message } = await server.request("modes/undo", params);
  if (await vscode.window.showInformationMessage(withoutLinks(message), ...(params.redo ? [] : ["Redo"]))) {
    await undo(server, { workspace: params.workspace, document: undefined, agent: params.agent, redo: true });
  }
}
