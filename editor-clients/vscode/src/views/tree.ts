import * as vscode from "vscode";
import type { Server } from "../server";
import { messageOf } from "../text";

const QUIET_MS = 150; // for a burst of changes to end

/** `actions` are the commands that apply to it, by their name after `agentModes.`. */
export interface Row<Subject = unknown> extends vscode.TreeItem {
  subject: Subject;
  actions?: (string | false)[];
  children?: () => Row[] | Promise<Row[]>;
}

export function icon(name: string, color?: string): vscode.ThemeIcon {
  return new vscode.ThemeIcon(name, color ? new vscode.ThemeColor(color) : undefined);
}

/** A row that only says something. Its tooltip has the part that does not fit. */
export function note(label: string, iconPath?: vscode.ThemeIcon): Row {
  return { subject: undefined, label, tooltip: label, iconPath };
}

/** One of our views. It loads its rows while it is hidden too, which keeps its badge true. */
export class Tree<Subject> implements vscode.TreeDataProvider<Row> {
  private readonly changes = new vscode.EventEmitter<Row | undefined>();
  readonly onDidChangeTreeData = this.changes.event;
  readonly view: vscode.TreeView<Row>;
  private readonly loads = new vscode.EventEmitter<Row<Subject>[]>();
  readonly onDidLoad = this.loads.event;
  private readonly subscriptions: { dispose(): unknown }[];
  private rows: Row<Subject>[] = [];
  private timer: NodeJS.Timeout | undefined;
  private turn = 0;

  constructor(
    name: string,
    private readonly server: Server,
    private readonly load: () => Promise<Row<Subject>[]>,
  ) {
    this.view = vscode.window.createTreeView(`agentModes.${name}`, { treeDataProvider: this });
    this.subscriptions = [this.view, server.onDidChange(() => this.reload())];
  }

  getChildren(row?: Row): Row[] | Promise<Row[]> {
    return row ? (row.children?.() ?? []) : this.rows;
  }

  getTreeItem(row: Row): vscode.TreeItem {
    return { ...row, contextValue: row.actions?.filter(Boolean).join(" ") };
  }

  /** Needed to select a row. Only those at the top ever are. */
  getParent(): undefined {
    return undefined;
  }

  redraw(row: Row): void {
    this.changes.fire(row);
  }

  reload(): void {
    this.timer ??= setTimeout(async () => {
      const turn = ++this.turn;
      this.timer = undefined;
      const loaded = this.server.state === "running" ? await this.load().catch(messageOf) : [];
      if (turn === this.turn) {
        this.view.message = typeof loaded === "string" ? loaded : undefined;
        this.rows = typeof loaded === "string" ? [] : loaded;
        this.changes.fire(undefined);
        this.loads.fire(this.rows);
      }
    }, QUIET_MS);
  }

  reloadOn(event: vscode.Event<unknown>): void {
    this.subscriptions.push(event(() => this.reload()));
  }

  every(milliseconds: number, tick: () => void): void {
    const interval = setInterval(tick, milliseconds);
    this.subscriptions.push({ dispose: () => clearInterval(interval) });
  }

  setBadge(value: number, tooltip: string): void {
    this.view.badge = value ? { value, tooltip } : undefined;
  }

  dispose(): void {
    clearTimeout(this.timer);
    vscode.Disposable.from(...this.subscriptions).dispose();
  }
}
