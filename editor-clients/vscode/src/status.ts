import * as vscode from "vscode";
import type { Notice, Session, Tool } from "./protocol";
import type { Server } from "./server";
import { counted, folderName, joined, label, withoutIcons } from "./text";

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
    const waiting = this.server.approvals.size;
    const isAsked = waiting > 0;
    const flags = [...found.map(({ flag }) => flag), isAsked && `${counted(waiting, "request")} waiting`];
    const isWarning = isAsked || found.some((notice) => notice.isWarning);
    const folder = folderName(session.workspace);
    item.text = joined(
      label(session.mode),
      ...[folder && `in ${folder}`, ...flags].map((each) => each && withoutIcons(each)),
    );
    item.color = isWarning ? undefined : ifLegible(session.mode.color);
    item.backgroundColor = isWarning ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
    item.command = isAsked ? "agentModes.answer" : "agentModes.switch";
    item.tooltip = tooltip(session, tools, found);
    item.show();
  }

  /** The mode may change while no server follows it, so none is shown. */
  showStarting(): void {
    const { item } = this;
    item.text = "$(loading~spin) Agent Modes: starting";
    item.color = item.backgroundColor = item.tooltip = undefined;
    item.command = "agentModes.restart";
    item.show();
  }

  showFailure(message: string): void {
    const { item } = this;
    item.text = "$(warning) Agent Modes";
    item.color = undefined;
    item.backgroundColor = new vscode.ThemeColor("statusBarItem.errorBackground");
    item.command = "agentModes.restart";
    item.tooltip = `${message} Click to restart it.`;
    item.show();
  }

  dispose(): void {
    this.item.dispose();
  }
}

/** A theme's colours cannot be read, so this takes only what stands out on both a dark and a light bar. */
function ifLegible(color: string | null): string | undefined {
  const channels = /^#([\da-f]{2})([\da-f]{2})([\da-f]{2})$/i.exec(color ?? "");
  const [red = 0, green = 0, blue = 0] = (channels ?? [])
    .slice(1)
    .map((each) => (parseInt(each, 16) / 255) ** 2.2);
  const luminance = 0.2126 * red + 0.7152 * green + 0.0722 * blue;
  return luminance > 0.13 && luminance < 0.3 ? channels?.[0] : undefined;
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
