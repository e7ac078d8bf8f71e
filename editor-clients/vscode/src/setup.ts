// Connecting agents. That is the command line's job, so these run it.

import { execFile } from "node:child_process";
import { homedir } from "node:os";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { documents } from "./documents";
import { serverPath } from "./server";
import { withoutLinks } from "./text";

const STANDINGS = ["found", "connected", "not found"];

export async function getStarted(): Promise<void> {
  await vscode.commands.executeCommand("workbench.action.openWalkthrough", "agent-modes.agent-modes#start");
}

export async function connect(): Promise<void> {
  const { agents }: { agents: { name: string; standing: string }[] } = JSON.parse(
    await output("install", "--list", "--json"),
  );
  agents.sort((a, b) => STANDINGS.indexOf(a.standing) - STANDINGS.indexOf(b.standing));
  const items = agents.map(({ name, standing }) => ({ label: name, description: standing }));
  const name = (await vscode.window.showQuickPick(items, { title: "Connect Which Agent?" }))?.label;
  if (name && (await confirmsChanges(name))) {
    const { stepsLeft }: { stepsLeft: string[] } = JSON.parse(await output("install", name, "--json"));
    await vscode.commands.executeCommand("setContext", "agentModes.hasConnected", true);
    vscode.window.showInformationMessage(withoutLinks([`${name} is connected.`, ...stepsLeft].join(" ")));
  }
}

/** The question is a notification, so that the user can scroll through the changes before they answer. */
async function confirmsChanges(name: string): Promise<boolean> {
  const path = `/install/Connecting ${name}.diff`;
  await vscode.window.showTextDocument(documents.put(path, await output("install", name, "--dry-run")));
  const answer = await vscode.window.showInformationMessage(
    `Make these changes to connect ${name}?`,
    "Connect",
    "Cancel",
  );
  await documents.close((each) => each === path);
  return answer === "Connect";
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
