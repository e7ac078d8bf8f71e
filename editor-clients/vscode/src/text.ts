// Text from a file or an agent must stay text, wherever VS Code would find markup in it.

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
