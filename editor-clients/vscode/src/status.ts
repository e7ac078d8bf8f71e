import * as vscode from "vscode";
import type { Notice, Session, Tool } from "./protocol";
import type { Server } from "./server";
import { label } from "./text";

const OTHER_HOSTS = {
  "Roo Code": "rooveterinaryinc.roo-cline",
  "Zoo Code": "zoocodeorganization.zoo-code",
};

/** The server's notices, and one for each installed extension that has modes of its own. */
export function notices(session: Session): Notice[] {
  const others = Object.entries(OTHER_HOSTS).filter(([, id]) => vscode.extensions.getExtension(id));
  const texts = others.map(([name]) => `${name} has its own mode, separate from this one.`);
  return [...session.notices, ...texts.map((text) => ({ text, flag: null, isWarning: false }))];
}

export class StatusItem {
  private readonly item = vscode.window.createStatusBarItem("mode", vscode.StatusBarAlignment.Left);

  constructor(private readonly server: Server) {
    this.item.name = "Agent Mode";
  }

  show(session: Session, tools: Tool[]): void {
    const { item } = this;
    const found = notices(session);
    const isAsked = this.server.approvals.size > 0;
    const flags = [...found.map(({ flag }) => flag), isAsked && "request waiting"].filter(Boolean);
    const isWarning = isAsked || found.some((notice) => notice.isWarning);
    item.text = [label(session.mode), ...flags].join(" · ");
    item.color = /^(#[\da-f]{3,8}|[a-z]+)$/i.exec(session.mode.color ?? "")?.[0];
    item.backgroundColor = isWarning ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
    item.command = isAsked ? "agentModes.answer" : "agentModes.switch";
    item.tooltip = tooltip(session, tools, found);
    item.show();
  }

  showFailure(message: string): void {
    const { item } = this;
    item.text = "$(warning) Agent Modes";
    item.backgroundColor = new vscode.ThemeColor("statusBarItem.errorBackground");
    item.command = "agentModes.restart";
    item.tooltip = `${message} Click to restart it.`;
    item.show();
  }

  dispose(): void {
    this.item.dispose();
  }
}

function tooltip({ mode }: Session, tools: Tool[], found: Notice[]): vscode.MarkdownString {
  const text = new vscode.MarkdownString();
  const plain = (words: string) =>
    text.appendMarkdown(words.replace(/\s+/g, " ").replace(/[!-/:-@[-`{-~]/g, "\\$&"));
  plain(`${mode.name}: ${mode.description ?? `a ${mode.source} mode`}`).appendMarkdown("\n\n");
  for (const group of new Set(tools.map((tool) => tool.group))) {
    const members = tools.filter((tool) => tool.group === group);
    const limits = [members[0]?.restriction, members[0]?.decision === "ask" && "asks first"].filter(Boolean);
    text.appendMarkdown(`- **${group}**`);
    plain(`${limits.length ? ` (${limits.join("; ")})` : ""}: ${members.map(({ name }) => name).join(", ")}`);
    text.appendMarkdown("\n");
  }
  for (const notice of found) {
    text.appendMarkdown("\n\n");
    plain(notice.text);
  }
  return text;
}
