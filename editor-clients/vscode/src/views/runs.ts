import type * as vscode from "vscode";
import type { Run, RunFile, RunStatus } from "../protocol";
import { about, needsReview } from "../runs";
import type { Server } from "../server";
import { counted, folderName, joined, messageOf } from "../text";
import { badge, icon, note, type Row, Tree } from "./tree";

const ICONS: Record<RunStatus, vscode.ThemeIcon> = {
  queued: icon("clock"),
  running: icon("loading~spin"),
  waiting: icon("question", "list.warningForeground"),
  paused: icon("debug-pause"),
  finished: icon("pass", "testing.iconPassed"),
  failed: icon("error", "list.errorForeground"),
  archived: icon("archive"),
};
const CHANGES = { added: "diff-added", changed: "diff-modified", deleted: "diff-removed" };

const filesOfRun = new Map<string, RunFile[]>();

export function runsView(server: Server): Tree {
  const tree: Tree = new Tree("runs", server, async () => {
    const runs = (await server.runs()).filter(({ status }) => status !== "archived").reverse();
    const waiting = runs.filter(needsReview).length;
    return {
      rows: await Promise.all(runs.map(async (run) => row(run, await children(server, run)))),
      badge: badge(waiting, `${counted(waiting, "run")} to review`),
    };
  });
  server.onDidUpdateRun(({ id }) => filesOfRun.delete(id));
  tree.view.onDidChangeVisibility(() => filesOfRun.clear());
  tree.reloadOn(server.onDidUpdateRun);
  return tree;
}

function row(run: Run, children: Row[]): Row<Run> {
  const hasStopped = run.notice !== null;
  return {
    key: run.id,
    subject: run,
    label: run.name,
    description: joined(run.status, run.wasApplied && "applied", run.mode, folderName(run.workspace)),
    iconPath: ICONS[run.status],
    tooltip: [`${run.agent} on ${run.branch}`, run.cause].filter(Boolean).join("\n"),
    actions: [
      "followRun",
      "followUpRun",
      hasStopped ? "applyRun archiveRun" : "pauseRun",
      hasStopped && run.status !== "finished" && "resumeRun",
    ],
    isOpen: true,
    children,
  };
}

async function children(server: Server, run: Run): Promise<Row[]> {
  const command = { title: "Show", command: "agentModes.followRun", arguments: [{ subject: run }] };
  return [
    ...(run.cause ? [note(run.cause, icon("info"))] : []),
    ...(run.notice ? await fileRows(server, run) : []),
    { ...note("Show what it did", icon("output")), rank: 1, command },
  ];
}

/** Git is slow to ask, and a run that has stopped changes no file. So this asks once for each stop. */
async function fileRows(server: Server, run: Run): Promise<Row[]> {
  try {
    const files = filesOfRun.get(run.id) ?? (await server.request("modes/runs/files", about(run))).files;
    filesOfRun.set(run.id, files);
    return files.length ? files.map((file) => fileRow(run, file)) : [note("No file has changed.")];
  } catch (error) {
    return [note(messageOf(error), icon("error"))];
  }
}

function fileRow(run: Run, file: RunFile): Row {
  const warning =
    (file.isDenied && "its mode denies this") || (file.isProtected && "sets what agents may do");
  return {
    ...note(file.path, icon(CHANGES[file.change], warning ? "list.warningForeground" : undefined)),
    description: warning,
    command: { title: "Show the Diff", command: "agentModes.showRunFile", arguments: [{ run, file }] },
  };
}
