import * as vscode from "vscode";
import { deleteMode, newMode, openModes } from "./editing";
import { describe } from "./prompts";
import type { Mode } from "./protocol";
import { followRun, startRun } from "./runs";
import { requireWorkspaceTrust, type Server } from "./server";
import { notices } from "./status";
import { label, withoutIcons } from "./text";

const SOURCES = { project: "Project", global: "Global", builtin: "Built-in" };

type Command = (server: Server, ...args: string[]) => Promise<unknown>;

/** By their name after `agentModes.`. */
export const COMMANDS: Record<string, Command> = {
  switch: switchMode,
  answer: pickAnswer,
  approve: (server, id) => answer(server, id, "modes.approve"),
  reject: (server, id) => answer(server, id, "modes.reject"),
  newMode,
  deleteMode,
  startRun,
  followRun,
  showTools,
  toggleAutoRun,
  trust,
  openProjectModes: (server) => openModes(server, "project"),
  openGlobalModes: (server) => openModes(server, "global"),
};

async function switchMode(server: Server, slug?: string): Promise<void> {
  const mode = typeof slug === "string" ? slug : await pickMode(server);
  if (mode) {
    await server.request("modes/switch", { mode });
  }
}

async function pickMode(server: Server): Promise<string | undefined> {
  const [session, { modes }] = await Promise.all([
    server.request("modes/current"),
    server.request("modes/list"),
  ]);
  const item = (mode: Mode) => ({
    slug: mode.slug,
    label: label(mode),
    description: [mode.slug, mode.slug === session.mode.slug && "current", mode.stale && "stale"]
      .filter(Boolean)
      .join(" · "),
    detail: withoutIcons(mode.description ?? ""),
  });
  const section = (title: string, members: Mode[]) =>
    members.length
      ? [{ label: title, kind: vscode.QuickPickItemKind.Separator, slug: undefined }, ...members.map(item)]
      : [];
  const items = [
    ...section(
      "An agent asked for",
      modes.filter(({ slug }) => slug === session.missedRequest),
    ),
    ...Object.entries(SOURCES).flatMap(([source, title]) =>
      section(
        title,
        modes.filter((mode) => mode.source === source),
      ),
    ),
  ];
  const placeHolder = notices(session)
    .map(({ text }) => text)
    .join(" ");
  const options = { title: "Switch Mode", placeHolder, matchOnDescription: true };
  return (await vscode.window.showQuickPick<(typeof items)[number]>(items, options))?.slug;
}

async function answer(server: Server, id: string | undefined, command: string): Promise<void> {
  if (!id) {
    return pickAnswer(server);
  }
  // The server's own commands tell the user if an answer comes too late.
  await vscode.commands.executeCommand(command, id);
}

/** For the keyboard, and for a request that is too long for its notification. */
async function pickAnswer(server: Server): Promise<void> {
  const [approval] = server.approvals.values();
  if (!approval) {
    return void vscode.window.showInformationMessage("No request is waiting.");
  }
  const [title = "", ...lines] = describe(approval);
  const options = { modal: true, detail: lines.join("\n") };
  // Reject comes first, because Enter takes the first.
  const choices = [...approval.choices].sort((a, b) => Number(a.approve) - Number(b.approve));
  const choice = await vscode.window.showWarningMessage(title, options, ...choices);
  if (choice) {
    await answer(server, approval.id, choice.command);
  }
}

async function showTools(server: Server): Promise<void> {
  const { tools } = await server.request("modes/tools");
  const items = tools.map(({ name, group, decision, restriction }) => ({
    label: name,
    description: withoutIcons(
      [group, decision === "ask" && "asks first", restriction].filter(Boolean).join(" · "),
    ),
  }));
  await vscode.window.showQuickPick(items, { title: "Tools in This Mode", matchOnDescription: true });
}

async function toggleAutoRun(server: Server): Promise<void> {
  const { mode } = await server.request("modes/current");
  if (!mode.autoRun) {
    requireWorkspaceTrust();
  }
  const { autoRun } = await server.request("modes/setAutoRun", { mode: mode.slug, autoRun: !mode.autoRun });
  vscode.window.showInformationMessage(`Auto-run in "${mode.slug}" is ${autoRun ? "on" : "off"}.`);
}

async function trust(server: Server): Promise<void> {
  requireWorkspaceTrust();
  const { modes } = await server.request("modes/trust", { trusted: true });
  const count = modes.filter(({ source }) => source === "project").length;
  vscode.window.showInformationMessage(`Project modes trusted, until they come to grant more: ${count}.`);
}
