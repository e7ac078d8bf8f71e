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

/** A workspace's name, if the window has more than one. */
export function folderName(workspace: string): string | undefined {
  const isOneOfMany = (vscode.workspace.workspaceFolders?.length ?? 0) > 1;
  return isOneOfMany ? vscode.Uri.parse(workspace).path.split("/").pop() : undefined;
}

export function inFolder(workspace: string, text: string): string {
  const name = folderName(workspace);
  return name ? `${name}: ${text}` : text;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
