import * as vscode from "vscode";
import type { Session, Tool } from "./protocol";
import type { Server } from "./server";
import { label } from "./text";

const OTHER_HOSTS = {
  "Roo Code": "rooveterinaryinc.roo-cline",
  "Zoo Code": "zoocodeorganization.zoo-code",
};

interface Notice {
  flag?: string;
  text: string;
  isWarning?: boolean;
}

/** What the user should know about a session, besides its mode. */
export function notices({ mode, fellBackFrom, missedRequest, agentSeen }: Session): Notice[] {
  const all: (Notice | false | null | "")[] = [
    fellBackFrom && {
      flag: `${fellBackFrom} is gone`,
      text: `"${fellBackFrom}" is gone. Its limits hold until you pick a mode.`,
      isWarning: true,
    },
    mode.stale && {
      flag: "stale",
      text: "Its file has an error, so its last good definition is in use.",
      isWarning: true,
    },
    missedRequest && {
      flag: `missed ${missedRequest}`,
      text: `An agent asked for "${missedRequest}" and got no answer.`,
      isWarning: true,
    },
    mode.protected &&
      !mode.trusted && { text: "It keeps the built-in's limits until you trust this project's modes." },
    !agentSeen && { flag: "no agent", text: "No agent is connected, so nothing enforces this mode." },
    ...Object.entries(OTHER_HOSTS).map(
      ([name, id]) =>
        !!vscode.extensions.getExtension(id) && { text: `${name} has its own mode, separate from this one.` },
    ),
  ];
  return all.filter((notice) => !!notice);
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
