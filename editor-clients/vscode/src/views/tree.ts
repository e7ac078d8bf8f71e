import * as vscode from "vscode";
import type { Server } from "../server";
import { messageOf } from "../text";

const QUIET_MS = 150; // for a burst of changes to end
const READING_MS = 1_000; // for which a row that has come or moved has no buttons

/** `key` is unique among its siblings. `actions` are its commands, by their name after `agentModes.`. */
export interface Row<Subject = unknown> extends Omit<vscode.TreeItem, "id" | "contextValue"> {
  key: string;
  subject: Subject;
  actions?: (string | false)[];
  /** Rows of a lower rank come first. Within one, rows keep their order while the user is there to see it. */
  rank?: number;
  children?: Row[];
  isOpen?: boolean;
}

/** A row as VS Code knows it. It is the same object for as long as the row stays. */
interface Node {
  id: string;
  row: Row;
  children: Node[];
  isOpen: boolean;
  line?: number; // undefined while a closed row hides it
  movedAt: number;
  drawn?: string;
}

interface Contents {
  rows: Row[];
  badge?: vscode.ViewBadge;
  /** VS Code shows a row's buttons only while it is selected or under the pointer. */
  selectsFirst?: boolean;
}

export function icon(name: string, color?: string): vscode.ThemeIcon {
  return new vscode.ThemeIcon(name, color ? new vscode.ThemeColor(color) : undefined);
}

/** A row that only says something. Its tooltip has the part that does not fit. */
export function note(label: string, iconPath?: vscode.ThemeIcon): Row {
  return { key: label, subject: undefined, label, tooltip: label, iconPath };
}

export function badge(value: number, tooltip: string): vscode.ViewBadge | undefined {
  return value ? { value, tooltip } : undefined;
}

/** A command that is run from a row gets its node. This gives the row, and any other argument as it is. */
export function rowOf(argument: unknown): unknown {
  return argument instanceof Object && "row" in argument ? argument.row : argument;
}

/**
 * One of our views. It loads its rows while it is hidden too, and draws only those that have changed.
 * VS Code does not tell where the pointer is, so a click is kept safe by order, and by holding buttons back.
 */
export class Tree implements vscode.TreeDataProvider<Node> {
  private readonly changes = new vscode.EventEmitter<Node[] | undefined>();
  readonly onDidChangeTreeData = this.changes.event;
  readonly view: vscode.TreeView<Node>;
  private readonly subscriptions: { dispose(): unknown }[];
  private nodes: Node[] = [];
  private rowsOnScreen = 0;
  private loading: NodeJS.Timeout | undefined;
  private settling: NodeJS.Timeout | undefined;
  private turn = 0;

  constructor(
    private readonly name: string,
    private readonly server: Server,
    private readonly load: () => Promise<Contents>,
  ) {
    this.view = vscode.window.createTreeView(`agentModes.${name}`, { treeDataProvider: this });
    this.subscriptions = [
      this.view,
      server.onDidChange(() => this.reload()),
      this.view.onDidChangeVisibility(() => this.reload()),
      this.view.onDidExpandElement(({ element }) => this.toggled(element, true)),
      this.view.onDidCollapseElement(({ element }) => this.toggled(element, false)),
    ];
  }

  getChildren(node?: Node): Node[] {
    if (node) {
      return node.children;
    }
    this.rowsOnScreen = this.nodes.length;
    this.hideIfEmpty();
    return this.nodes;
  }

  getTreeItem(node: Node): vscode.TreeItem {
    const { label, description, tooltip, iconPath, command, actions } = node.row;
    const { Collapsed, Expanded, None } = vscode.TreeItemCollapsibleState;
    const state = node.row.isOpen ? Expanded : Collapsed;
    return {
      ...{ id: node.id, label, description, tooltip, iconPath, command },
      collapsibleState: node.children.length ? state : None,
      contextValue: isSettled(node) ? actions?.filter(Boolean).join(" ") : undefined,
    };
  }

  /** Needed to select a row. Only those at the top ever are. */
  getParent(): undefined {
    return undefined;
  }

  reload(): void {
    this.loading ??= setTimeout(async () => {
      const turn = ++this.turn;
      this.loading = undefined;
      const loaded = this.server.state === "running" ? await this.load().catch(messageOf) : { rows: [] };
      if (turn === this.turn) {
        this.view.message = typeof loaded === "string" ? loaded : undefined;
        this.show(typeof loaded === "string" ? { rows: [] } : loaded);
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

  dispose(): void {
    clearTimeout(this.loading);
    clearTimeout(this.settling);
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private show({ rows, badge, selectsFirst }: Contents): void {
    const before = this.nodes;
    this.nodes = merged(before, rows, "", this.view.visible && vscode.window.state.active);
    this.view.badge = badge;
    this.hideIfEmpty();
    this.noteLines(this.view.visible || before.length === 0);
    this.draw(idsOf(before) !== idsOf(this.nodes));
    const [first] = this.nodes;
    if (selectsFirst && first && this.view.visible && this.view.selection.length === 0) {
      this.view.reveal(first).then(undefined, () => undefined); // it may have gone meanwhile
    }
  }

  /** A hidden view is not drawn again. So its last rows must go first, or it would come back with them. */
  private hideIfEmpty(): void {
    const hasRows = this.nodes.length > 0 || (this.view.visible && this.rowsOnScreen > 0);
    const hasContents = hasRows || this.view.message !== undefined;
    void vscode.commands.executeCommand("setContext", `agentModes.has.${this.name}`, hasContents);
  }

  private toggled(node: Node, isOpen: boolean): void {
    node.isOpen = isOpen;
    this.noteLines(false); // the user has moved these themselves
  }

  private noteLines(isSurprise: boolean): void {
    let next = 0;
    const visit = (nodes: Node[], isShown: boolean) => {
      for (const node of nodes) {
        const line = isShown ? next++ : undefined;
        if (isSurprise && isShown && line !== node.line) {
          node.movedAt = Date.now();
        }
        node.line = line;
        visit(node.children, isShown && node.isOpen);
      }
    };
    visit(this.nodes, true);
  }

  private draw(hasNewTop: boolean): void {
    const all = descendants(this.nodes);
    const isUnsettled = !all.every(isSettled);
    const changed = all.filter((node) => {
      const before = node.drawn;
      node.drawn = JSON.stringify([this.getTreeItem(node), idsOf(node.children)]);
      return before !== undefined && before !== node.drawn;
    });
    if (hasNewTop || changed.length) {
      this.changes.fire(hasNewTop ? undefined : changed);
    }
    clearTimeout(this.settling);
    if (isUnsettled) {
      this.settling = setTimeout(() => this.draw(false), QUIET_MS);
    }
  }
}

function isSettled(node: Node): boolean {
  return Date.now() >= node.movedAt + READING_MS;
}

/** Gives each row its node. With `keepsOrder`, a new row goes after the others of its rank. */
function merged(nodes: Node[], rows: Row[], parent: string, keepsOrder: boolean): Node[] {
  const known = new Map(nodes.map((node, place) => [node.row.key, { node, place }]));
  const placeOf = (row: Row) => (keepsOrder ? (known.get(row.key)?.place ?? nodes.length) : 0);
  return [...new Map(rows.map((row) => [row.key, row])).values()]
    .sort((a, b) => (a.rank ?? 0) - (b.rank ?? 0) || placeOf(a) - placeOf(b))
    .map((row) => {
      const id = `${parent}/${encodeURIComponent(row.key)}`;
      const node = known.get(row.key)?.node ?? {
        id,
        row,
        children: [],
        isOpen: Boolean(row.isOpen),
        movedAt: 0,
      };
      node.row = row;
      node.children = merged(node.children, row.children ?? [], id, keepsOrder);
      return node;
    });
}

function descendants(nodes: Node[]): Node[] {
  return nodes.flatMap((node) => [node, ...descendants(node.children)]);
}

function idsOf(nodes: Node[]): string {
  return nodes.map(({ id }) => id).join();
}
