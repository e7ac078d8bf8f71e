import * as vscode from "vscode";
import type { Run } from "./protocol";
import { requireWorkspaceTrust, type Server, serverPath } from "./server";
import { withoutLinks } from "./text";

export async function startRun(server: Server): Promise<void> {
  requireWorkspaceTrust();
  const prompt = await vscode.window.showInputBox({ title: "Start Background Run", prompt: "The task" });
  if (prompt) {
    const options = { location: vscode.ProgressLocation.Window, title: "Starting a run" };
    await vscode.window.withProgress(options, () => server.request("modes/runs/start", { prompt }));
  }
}

export async function followRun(server: Server): Promise<void> {
  const { runs } = await server.request("modes/runs/list");
  const items = runs
    .reverse()
    .map((run) => ({ label: run.name, description: `${run.status} · ${run.id}`, run }));
  const picked = await vscode.window.showQuickPick(items, { title: "Follow Background Run" });
  if (picked) {
    follow(picked.run);
  }
}

export async function announce(run: Run): Promise<void> {
  if (run.notice && (await vscode.window.showInformationMessage(withoutLinks(run.notice), "Show"))) {
    follow(run);
  }
}

/** As a task, because its terminal stays when the command ends, and no shell reads the arguments. */
function follow({ id, name, workspace }: Run): void {
  const attach = ["run", "attach", id, "--workspace", vscode.Uri.parse(workspace).fsPath];
  const execution = new vscode.ProcessExecution(serverPath(), attach);
  vscode.tasks.executeTask(
    new vscode.Task({ type: "process" }, vscode.TaskScope.Workspace, `${name} ${id}`, "Run", execution),
  );
}
