// Text from a file or an agent must stay text, wherever VS Code would find markup in it.

import * as vscode from "vscode";
import type { Mode } from "./protocol";

const CODICONS: Record<string, string> = {
  infinity: "sparkle",
  chat: "comment-discussion",
  todos: "tasklist",
  cloudTwo: "cloud",
};

/** For the status bar and pickers, which draw `$(name)` as an icon. */
export function withoutIcons(text: string): string {
  return text.replace(/\s+/g, " ").replaceAll("$(", "\\$(");
}

/** A link for a notification. It runs a command with one argument. */
export function link(title: string, command: string, argument: unknown): string {
  const query = encodeURIComponent(JSON.stringify([argument]))
    .replaceAll("(", "%28")
    .replaceAll(")", "%29");
  return `[${title}](command:${command}?${query})`;
}

/** For text that our own links follow. An open bracket in it would swallow them. */
export function withoutBrackets(text: string): string {
  return text.replaceAll("[", "⟦").replaceAll("]", "⟧");
}

/** For notifications, in which `[label](command:...)` is a live link and nothing can be escaped. */
export function withoutLinks(text: string): string {
  return text.replaceAll("](", "] (");
}

export function shortened(text: string, length: number): string {
  const characters = [...text];
  return characters.length > length ? `${characters.slice(0, length).join("")}…` : text;
}

export function label(mode: Mode): string {
  const icon = mode.icon?.replace(/^codicon-/, "") ?? "";
  const codicon = Object.hasOwn(CODICONS, icon) ? CODICONS[icon] : /^[a-z0-9-]+$/.test(icon) && icon;
  return `$(${codicon || "hubot"}) ${withoutIcons(shortened(mode.name, 40))}`;
}

export function joined(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join(" · ");
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function ago(time: string): string {
  const minutes = Math.floor((Date.now() - Date.parse(time)) / 60_000);
  if (minutes >= 60) {
    return `${Math.floor(minutes / 60)} h ago`;
  }
  return minutes > 0 ? `${minutes} min ago` : "now";
}

export function clock(time: string): string {
  return new Date(time).toLocaleTimeString([], { timeStyle: "short" });
}

/** Breaks a text into lines, between words where it can. If there are too many, the last says so. */
export function wrapped(text: string, width: number, most: number): string[] {
  const line = new RegExp(`\\S.{0,${width - 1}}(?!\\S)|\\S{${width}}`, "gu");
  const lines: string[] = text.replace(/\s+/g, " ").match(line) ?? [];
  return lines.length > most
    ? [...lines.slice(0, most - 1), `(${lines.length - most + 1} more lines)`]
    : lines;
}

/** A workspace's name, unless it is the window's only folder, or holds that. */
export function folderName(workspace: string): string | undefined {
  const [first, ...others] = vscode.workspace.workspaceFolders ?? [];
  const { path } = vscode.Uri.parse(workspace);
  const isImplied = !first || (others.length === 0 && `${first.uri.path}/`.startsWith(`${path}/`));
  return isImplied ? undefined : path.split("/").pop();
}

/** The same, for beside an agent's `who`, which names its worktree already. */
export function folderAmongMany(workspace: string): string | undefined {
  return vscode.workspace.workspaceFolders?.length === 1 ? undefined : folderName(workspace);
}

export function inFolder(workspace: string, text: string): string {
  const name = folderName(workspace);
  return name ? `${name}: ${text}` : text;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
