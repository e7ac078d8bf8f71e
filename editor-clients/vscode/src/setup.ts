// Connecting agents. That is the command line's job, so these run it.

import { execFile } from "node:child_process";
import { homedir } from "node:os";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { STAYS_OPEN } from "./picking";
import { chooseBeside } from "./questions";
import { missingProgram, type Server, serverPath } from "./server";
import { withoutLinks } from "./text";

const STANDINGS = ["found", "connected", "not found"];

/** VS Code loads walkthroughs at their first use, and shows its own meanwhile. This is a use that changes nothing. */
export function loadWalkthroughs(): void {
  vscode.commands
    .executeCommand("welcome.markStepIncomplete", "agent-modes#none")
    .then(undefined, () => undefined);
}

export async function getStarted(): Promise<void> {
  await vscode.commands.executeCommand("workbench.action.openWalkthrough", "agent-modes.agent-modes#start");
}

/** Runs a command for the walkthrough. That page takes the focus a quarter of a second after a click. */
export async function runStep(name: string): Promise<void> {
  await setTimeout(350);
  await vscode.commands.executeCommand(`agentModes.${name}`);
}

export async function connect(server: Server): Promise<void> {
  if (server.state === "missing") {
    await server.restart(); // it may have been installed since
  }
  if (server.state === "missing") {
    return void vscode.window.showErrorMessage(missingProgram());
  }
  const { agents }: { agents: { name: string; standing: string }[] } = JSON.parse(
    await output("install", "--list", "--json"),
  );
  agents.sort((a, b) => STANDINGS.indexOf(a.standing) - STANDINGS.indexOf(b.standing));
  const items = agents.map(({ name, standing }) => ({ label: name, description: standing }));
  const name = (await vscode.window.showQuickPick(items, { title: "Connect Which Agent?", ...STAYS_OPEN }))
    ?.label;
  if (name && (await confirmsChanges(name))) {
    const { stepsLeft }: { stepsLeft: string[] } = JSON.parse(await output("install", name, "--json"));
    await vscode.commands.executeCommand("setContext", "agentModes.hasConnected", true);
    vscode.window.showInformationMessage(
      withoutLinks([`${name} is connected.`, ...stepsLeft].join(" ")),
      "OK",
    ); // with a button, it is not cut short
  }
}

async function confirmsChanges(name: string): Promise<boolean> {
  const preview = { language: "diff", text: await output("install", name, "--dry-run") } as const;
  const question = `Make these changes to connect ${name}?`;
  return (await chooseBeside(preview, question, [{ label: "Connect" }])) !== undefined;
}

async function output(...words: string[]): Promise<string> {
  try {
    return (await promisify(execFile)(serverPath(), words, { cwd: homedir() })).stdout;
  } catch (error) {
    throw new Error((error as { stderr?: string }).stderr || String(error));
  }
}

/** As a task, because its terminal stays when the command ends, and no shell reads the arguments. */
export async function runProgram(title: string, words: string[], workspace?: vscode.Uri): Promise<void> {
  const place = ["--workspace", workspace?.fsPath ?? homedir()];
  const execution = new vscode.ProcessExecution(serverPath(), [...words, ...place], { cwd: homedir() });
  await vscode.tasks.executeTask(
    new vscode.Task({ type: "process" }, vscode.TaskScope.Workspace, title, "Agent Modes", execution),
  );
}
