import * as vscode from "vscode";
import type { Run, RunFile, RunStatus } from "../protocol";
import { about } from "../runs";
import type { Server } from "../server";
import { counted, folderName, joined, messageOf } from "../text";
import { icon, note, type Row, Tree } from "./tree";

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

export function runsView(server: Server): Tree<Run> {
  const tree = new Tree("runs", server, async () => {
    const runs = await server.fromEachFolder(
      async (scope) => (await server.request("modes/runs/list", scope)).runs,
    );
    return runs
      .filter(({ status }) => status !== "archived")
      .reverse()
      .map((run) => row(server, run));
  });
  tree.onDidLoad((rows) => {
    const waiting = rows.filter(({ subject }) => needsReview(subject)).length;
    tree.setBadge(waiting, `${counted(waiting, "run")} to review`);
  });
  tree.reloadOn(server.onDidUpdateRun);
  return tree;
}

function needsReview(run: Run): boolean {
  return run.notice !== null && !run.wasApplied;
}

function row(server: Server, run: Run): Row<Run> {
  const hasStopped = run.notice !== null;
  const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
  return {
    subject: run,
    id: `${run.id} ${run.status}`, // so that it opens when it stops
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
    collapsibleState: needsReview(run) ? Expanded : Collapsed,
    children: () => children(server, run).catch((error) => [note(messageOf(error), icon("error"))]),
  };
}

async function children(server: Server, run: Run): Promise<Row[]> {
  const { files } = await server.request("modes/runs/files", about(run));
  const command = { title: "Show", command: "agentModes.followRun", arguments: [{ subject: run }] };
  return [
    ...(run.cause ? [note(run.cause, icon("info"))] : []),
    ...(files.length ? files.map((file) => fileRow(run, file)) : [note("No file has changed.")]),
    { ...note("Show what it did", icon("output")), command },
  ];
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
