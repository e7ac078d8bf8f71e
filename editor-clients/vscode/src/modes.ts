// Choosing a mode, and what it is granted.

import * as vscode from "vscode";
import { confirms, pick, pickMode } from "./picking";
import type { Agent, Session } from "./protocol";
import { requireWorkspaceTrust, type Server, within } from "./server";
import { notices } from "./status";
import { inFolder, withoutIcons, withoutLinks } from "./text";
import type { Row } from "./views/tree";

export async function switchMode(server: Server, slug?: unknown): Promise<void> {
  const session = await server.request("modes/current"); // the active file may change while the picker is open
  const mode = typeof slug === "string" ? slug : await pickForSession(server, session, "Switch Mode");
  if (mode) {
    await server.request("modes/switch", { ...within(session), mode });
    await vscode.commands.executeCommand("setContext", "agentModes.hasPicked", true);
  }
}

export async function switchAll(server: Server): Promise<void> {
  const session = await server.request("modes/current", { document: undefined });
  const mode = await pickForSession(server, session, "Switch All Agents");
  if (mode) {
    await server.request("modes/switch", { ...within(session), mode, all: true });
  }
}

export async function rejoin(server: Server, { subject: agent }: Row<Agent>): Promise<void> {
  await server.request("modes/rejoin", { ...within(agent), agent: agent.id });
}

export async function switchAgent(server: Server, { subject: agent }: Row<Agent>): Promise<void> {
  const { modes } = await server.request("modes/list", within(agent));
  const mode = await pickMode(modes, { title: `Mode for ${agent.name} Alone`, current: agent.mode });
  if (mode) {
    await server.request("modes/switch", { ...within(agent), mode, agent: agent.id });
  }
}

async function pickForSession(server: Server, session: Session, title: string): Promise<string | undefined> {
  const { modes } = await server.request("modes/list", { ...within(session), all: true });
  return pickMode(modes, {
    title: inFolder(session.workspace, title),
    placeHolder: notices(session)
      .map(({ text }) => text)
      .join(" "),
    current: session.mode.slug,
    first: { heading: "An agent asked for", slug: session.missedRequest },
  });
}

export async function showTools(server: Server): Promise<void> {
  const { tools } = await server.request("modes/tools");
  const items = tools.map(({ name, group, decision, restriction }) => ({
    label: name,
    description: withoutIcons(
      [group, decision === "ask" && "asks first", restriction].filter(Boolean).join(" · "),
    ),
  }));
  await pick(items, { title: "Tools in This Mode", matchOnDescription: true }, "This mode has no tools.");
}

export async function toggleAutoRun(server: Server): Promise<void> {
  const { mode } = await server.request("modes/current");
  if (!mode.autoRun) {
    requireWorkspaceTrust();
  }
  const { autoRun } = await server.request("modes/setAutoRun", { mode: mode.slug, autoRun: !mode.autoRun });
  vscode.window.showInformationMessage(`Auto-run in "${mode.slug}" is ${autoRun ? "on" : "off"}.`);
}

export async function trust(server: Server): Promise<void> {
  requireWorkspaceTrust();
  const scope = within(await server.request("modes/current"));
  const { modes, basis } = await server.request("modes/previewTrust", scope);
  if (modes.length === 0) {
    return void vscode.window.showInformationMessage("This project has no modes of its own.");
  }
  const gainersFirst = modes.sort((a, b) => b.gains.length - a.gains.length);
  const detail = gainersFirst
    .map(({ title, standing, text }) => `${title}, ${standing}: ${text}`)
    .join("\n\n");
  if (await confirms(inFolder(scope.workspace, "Trust this project's modes?"), detail, "Trust")) {
    await server.request("modes/trust", { ...scope, trusted: true, basis });
  }
}

export async function accept(server: Server): Promise<void> {
  requireWorkspaceTrust();
  const { message } = await server.request("modes/accept");
  vscode.window.showInformationMessage(withoutLinks(message));
}

export async function revokeTrust(server: Server): Promise<void> {
  await server.request("modes/trust", { trusted: false });
  vscode.window.showInformationMessage("None of this project's modes is trusted now.");
}
