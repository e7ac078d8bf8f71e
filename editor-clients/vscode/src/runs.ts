// Starting and steering background runs.

import * as vscode from "vscode";
import { documents } from "./documents";
import { confirms, pick, pickMode, STAYS_OPEN } from "./picking";
import type { Run, RunFile } from "./protocol";
import { requireWorkspaceTrust, type Server, within } from "./server";
import { runProgram } from "./setup";
import { counted, messageOf, withoutLinks } from "./text";
import type { Row } from "./views/tree";

export async function start(server: Server): Promise<void> {
  requireWorkspaceTrust();
  const scope = { workspace: server.folder?.uri.toString(), document: undefined };
  const choices = await server.request("modes/runs/prepare", scope).catch(offerSettings);
  const prompt =
    choices &&
    (await vscode.window.showInputBox({ title: "Start Background Run", prompt: "The task", ...STAYS_OPEN }));
  if (!choices || !prompt) {
    return;
  }
  const first = { heading: "Default", slug: choices.modes[0]?.slug };
  const mode = await pickMode(choices.modes, { title: "In Which Mode?", first });
  const includeUncommitted = mode ? await takesUncommitted(choices.uncommitted) : undefined;
  if (includeUncommitted !== undefined) {
    const options = { location: { viewId: "agentModes.runs" } };
    await vscode.commands.executeCommand("agentModes.runs.focus");
    await vscode.window.withProgress(options, () =>
      server.request("modes/runs/start", { ...scope, prompt, mode, includeUncommitted }),
    );
  }
}

async function offerSettings(error: unknown): Promise<undefined> {
  if (await vscode.window.showWarningMessage(withoutLinks(messageOf(error)), "Open Settings")) {
    await vscode.commands.executeCommand("agentModes.openSettings");
  }
}

async function takesUncommitted(count: number): Promise<boolean | undefined> {
  if (count === 0) {
    return false;
  }
  const items = [
    {
      label: "Your files as they are",
      description: `With your changes to ${counted(count, "file")}`,
      takes: true,
    },
    { label: "The last commit", takes: false },
  ];
  return (await vscode.window.showQuickPick(items, { title: "Start From What?", ...STAYS_OPEN }))?.takes;
}

export async function follow(server: Server, row?: Row<Run>): Promise<void> {
  const run = row?.subject ?? (await pickRun(server));
  if (run) {
    await runProgram(`${run.name} ${run.id}`, ["run", "attach", run.id], vscode.Uri.parse(run.workspace));
  }
}

async function pickRun(server: Server): Promise<Run | undefined> {
  const { runs } = await server.request("modes/runs/list");
  const items = runs
    .reverse()
    .map((run) => ({ label: run.name, description: `${run.status} · ${run.id}`, run }));
  return (await pick(items, { title: "Follow Background Run" }, "No run has been started here."))?.run;
}

export async function followUp(server: Server, { subject: run }: Row<Run>): Promise<void> {
  requireWorkspaceTrust();
  const prompt = await vscode.window.showInputBox({
    title: `Follow Up on ${run.name}`,
    prompt: "What next?",
    ...STAYS_OPEN,
  });
  if (prompt) {
    await server.request("modes/runs/followUp", { ...about(run), prompt });
  }
}

export async function pause(server: Server, { subject: run }: Row<Run>): Promise<void> {
  await server.request("modes/runs/pause", about(run));
}

export async function resume(server: Server, { subject: run }: Row<Run>): Promise<void> {
  requireWorkspaceTrust();
  await server.request("modes/runs/resume", about(run));
}

/** The paths of each run whose diff has been opened. */
const compared = new Map<string, Set<string>>();

export async function showFile(server: Server, { run, file }: { run: Run; file: RunFile }): Promise<void> {
  compared.set(run.id, (compared.get(run.id) ?? new Set<string>()).add(file.path));
  const [before, after] = await sidesOf(server, run, file.path);
  await vscode.commands.executeCommand("vscode.diff", before, after, `${file.path} (${run.name})`);
}

/** Keeps open diffs true to what Apply would write. */
export async function refreshDiffs(server: Server, run: Run): Promise<void> {
  for (const path of compared.get(run.id) ?? []) {
    await sidesOf(server, run, path).catch(() =>
      documents.close((each) => each === pathOf(run, "after", path)),
    );
  }
}

async function sidesOf(server: Server, run: Run, path: string): Promise<vscode.Uri[]> {
  const versions = await server.request("modes/runs/file", { ...about(run), path });
  return (["before", "after"] as const).map((side) => documents.put(pathOf(run, side, path), versions[side]));
}

function pathOf(run: Run, side: string, path: string): string {
  return `/run/${run.id}/${side}/${path.replaceAll("../", "")}`;
}

export async function apply(server: Server, { subject: run }: Row<Run>): Promise<void> {
  requireWorkspaceTrust();
  const { files } = await server.request("modes/runs/files", about(run));
  const guarded = files.filter(({ isProtected }) => isProtected).map(({ path }) => path);
  const allowProtected = guarded.length > 0;
  if (allowProtected && !(await confirms("Also change what agents may do?", guarded.join("\n"), "Apply"))) {
    return;
  }
  const { message } = await server.request("modes/runs/apply", { ...about(run), allowProtected });
  server.changed();
  vscode.window.showInformationMessage(withoutLinks(message));
}

export async function archive(server: Server, { subject }: Row<Run>): Promise<void> {
  const run = await server.request("modes/runs/show", about(subject)); // the row may predate a follow-up
  const detail = `Its work stays on the branch ${run.branch}.`;
  if (run.wasApplied || (await confirms(`Archive ${run.name}, which is not applied?`, detail, "Archive"))) {
    const { message } = await server.request("modes/runs/archive", about(run));
    vscode.window.showInformationMessage(withoutLinks(message));
  }
}

export function needsReview(run: Run): boolean {
  return run.notice !== null && !run.wasApplied && run.status !== "archived";
}

export function about(run: Run) {
  return { ...within(run), id: run.id };
}
