import * as vscode from "vscode";
import type { Mode } from "./protocol";
import { label, withoutIcons } from "./text";

/** Without this, a picker and its text are lost when the focus moves, as the walkthrough makes it do. */
export const STAYS_OPEN = { ignoreFocusOut: true };

const SOURCES = { project: "Project", global: "Global", builtin: "Built-in" };

interface Options {
  title: string;
  placeHolder?: string;
  current?: string;
  /** A mode to offer first, under a heading of its own. */
  first?: { heading: string; slug: string | null | undefined };
}

export async function pickMode(
  modes: Mode[],
  { current, first, ...options }: Options,
): Promise<string | undefined> {
  const item = (mode: Mode) => ({
    slug: mode.slug as string | undefined,
    label: label(mode),
    description: [mode.slug, mode.slug === current && "current", mode.stale && "stale", mode.trustFlag]
      .filter(Boolean)
      .join(" · "),
    detail: withoutIcons(mode.description ?? ""),
  });
  const section = (heading: string, members: Mode[]) => {
    const separator = { label: heading, kind: vscode.QuickPickItemKind.Separator, slug: undefined };
    return members.length ? [separator, ...members.map(item)] : [];
  };
  const usable = modes.filter(({ unavailable }) => !unavailable);
  const others = usable.filter(({ listed, slug }) => listed && slug !== first?.slug);
  const items = [
    ...section(
      first?.heading ?? "",
      usable.filter(({ slug }) => slug === first?.slug),
    ),
    ...Object.entries(SOURCES).flatMap(([source, heading]) =>
      section(
        heading,
        others.filter((mode) => mode.source === source),
      ),
    ),
  ];
  return (await pick(items, { ...options, matchOnDescription: true }, "The settings hide every mode."))?.slug;
}

/** A picker that says why, if it would be empty. */
export async function pick<Item extends vscode.QuickPickItem>(
  items: Item[],
  options: vscode.QuickPickOptions,
  ifEmpty: string,
): Promise<Item | undefined> {
  if (items.length === 0) {
    return void vscode.window.showInformationMessage(ifEmpty);
  }
  return vscode.window.showQuickPick(items, { ...options, ...STAYS_OPEN });
}

export async function confirms(question: string, detail: string, action: string): Promise<boolean> {
  return (await vscode.window.showWarningMessage(question, { modal: true, detail }, action)) === action;
}
