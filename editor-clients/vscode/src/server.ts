import { execFile } from "node:child_process";
import { homedir } from "node:os";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { type ClientCapabilities, LanguageClient, State } from "vscode-languageclient/node";
import type { Approval, Event, Notifications, Params, Results, Run, Warning } from "./protocol";
import { link, withoutBrackets } from "./text";

const FILES = ["**/.roomodes", "**/.kilocodemodes", "**/custom_modes.{yaml,json}", "**/agent-modes/*.toml"];

const STATES = {
  [State.Starting]: "starting",
  [State.Running]: "running",
  [State.Stopped]: "stopped",
} as const;

export function serverPath(): string {
  const path = vscode.workspace.getConfiguration("agentModes").get<string>("serverPath") || "agent-modes";
  return path.replace(/^~(?=[\\/])/, homedir());
}

function logLevel(): string {
  return vscode.workspace.getConfiguration("agentModes").get("logLevel", "info");
}

export function missingProgram(): string {
  const setPath = link("set its path", "workbench.action.openSettings", "agentModes.serverPath");
  return (
    `Agent Modes could not run "${withoutBrackets(serverPath())}". Install it by running "pipx install ." in a ` +
    `checkout of agent-modes, or ${setPath}.`
  );
}

export function requireWorkspaceTrust(): void {
  if (!vscode.workspace.isTrusted) {
    throw new Error("This needs a trusted workspace.");
  }
}

/** The params that send a request to the workspace of something, whichever file is active. */
export function within({ workspace }: { workspace: string }) {
  return { workspace, document: undefined };
}

/** The connection, and the requests that wait for the user. */
export class Server {
  readonly approvals = new Map<string, Approval>();
  private readonly changes = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changes.event;
  private readonly runUpdates = new vscode.EventEmitter<Run>();
  readonly onDidUpdateRun = this.runUpdates.event;
  private readonly events = new vscode.EventEmitter<Event>();
  readonly onDidLog = this.events.event;
  state: "starting" | "running" | "stopped" | "missing" = "starting";
  private readonly problemsByWorkspace = new Map<string, string[]>();
  private readonly output = vscode.window.createOutputChannel("Agent Modes");
  private client: Promise<LanguageClient | undefined> = Promise.resolve(undefined);
  private lastFolder: vscode.WorkspaceFolder | undefined;
  private lastDocument: string | undefined;

  /** The file of the active editor, or of the one that was active last, while that is open. */
  get document(): string | undefined {
    const uri = vscode.window.activeTextEditor?.document.uri;
    if (uri?.scheme === "file") {
      this.lastDocument = uri.toString();
    }
    const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
    const isOpen = tabs.some(
      ({ input }) => input instanceof vscode.TabInputText && input.uri.toString() === this.lastDocument,
    );
    return uri?.scheme === "file" || isOpen ? this.lastDocument : undefined;
  }

  /** The folder of the active editor, or the one that was active last. */
  get folder(): vscode.WorkspaceFolder | undefined {
    const uri = vscode.window.activeTextEditor?.document.uri;
    const folders = vscode.workspace.workspaceFolders ?? [];
    const wanted = (uri && vscode.workspace.getWorkspaceFolder(uri)) ?? this.lastFolder;
    this.lastFolder = folders.find((each) => each.uri.toString() === wanted?.uri.toString()) ?? folders[0];
    return this.lastFolder;
  }

  /** What is wrong with the files and the store now. */
  get problems(): string[] {
    return [...new Set([...this.problemsByWorkspace.values()].flat())];
  }

  changed(): void {
    this.changes.fire();
  }

  async restart(): Promise<void> {
    const started = this.stop().then(() => {
      this.enter("starting");
      return this.start();
    });
    this.client = started;
    this.enter("starting");
    const client = await started;
    if (this.client === started) {
      this.enter(client ? "running" : "missing");
    }
  }

  /** Asks about each folder of the window, and joins the answers. Two folders can be of one workspace. */
  async fromEachFolder<Item extends { id: string }>(
    ask: (scope: { workspace?: string; document: undefined }) => Promise<Item[]>,
  ): Promise<Item[]> {
    const folders = vscode.workspace.workspaceFolders?.map(({ uri }) => uri.toString()) ?? [undefined];
    const answers = await Promise.all(folders.map((workspace) => ask({ workspace, document: undefined })));
    return [...new Map(answers.flat().map((item) => [item.id, item])).values()];
  }

  missed(): Promise<Approval[]> {
    return this.fromEachFolder(async (scope) => (await this.request("modes/approvals", scope)).missed);
  }

  runs(): Promise<Run[]> {
    return this.fromEachFolder(async (scope) => (await this.request("modes/runs/list", scope)).runs);
  }

  warnings(): Promise<Warning[]> {
    return this.fromEachFolder(async (scope) => (await this.request("modes/warnings", scope)).warnings);
  }

  async stop(): Promise<void> {
    await (await this.client)?.dispose().catch(() => undefined);
  }

  async request<Method extends keyof Results>(
    method: Method,
    params?: Params[Method],
    token?: vscode.CancellationToken,
  ): Promise<Results[Method]> {
    const client = await this.client;
    if (!client) {
      throw new Error(
        `The program "${serverPath()}" could not be run. Install it, or set agentModes.serverPath.`,
      );
    }
    const scoped = { workspace: this.folder?.uri.toString(), document: this.document, ...params };
    return token ? client.sendRequest(method, scoped, token) : client.sendRequest(method, scoped);
  }

  private enter(state: Server["state"]): void {
    this.state = state;
    if (state !== "running") {
      // A new server reports those that still stand.
      this.approvals.clear();
      this.problemsByWorkspace.clear();
    }
    this.changed();
  }

  private async start(): Promise<LanguageClient | undefined> {
    // Not the workspace: Windows would look for the program there first.
    const [command, options] = [serverPath(), { cwd: homedir() }];
    try {
      await promisify(execFile)(command, ["--version"], options);
      const client = new LanguageClient(
        "Agent Modes",
        { command, args: ["serve", "--log-level", logLevel()], options },
        {
          documentSelector: FILES.map((pattern) => ({ pattern })),
          outputChannel: this.output,
          middleware: {
            executeCommand(name, args, next) {
              if (name.startsWith("modes.trust")) {
                requireWorkspaceTrust(); // a quick fix runs this without passing through our own commands
              }
              return next(name, args);
            },
          },
        },
      );
      this.listen(client);
      await client.start();
      return client;
    } catch (error) {
      this.output.appendLine(String(error));
      return undefined;
    }
  }

  private listen(client: LanguageClient): void {
    client.registerFeature({
      fillClientCapabilities: (capabilities: ClientCapabilities) => {
        capabilities.experimental = { modes: { version: 1, problems: true, buffers: true } };
      },
      initialize: () => undefined,
      getState: () => ({ kind: "static" }),
      clear: () => undefined,
    });
    client.onDidChangeState(({ newState }) => this.enter(STATES[newState]));
    for (const method of [
      "modes/didSwitch",
      "modes/didSeeAgent",
      "modes/didChangeAgents",
      "modes/didChangeList",
      "modes/didChangeMissed",
    ]) {
      client.onNotification(method, () => this.changes.fire());
    }
    client.onNotification("modes/didLog", (event: Event) => {
      this.events.fire(event);
      if (["loosened", "widened", "breach", "discard", "undo"].includes(event.kind)) {
        this.changes.fire(); // the session's notices tell of these
      }
    });
    client.onNotification("modes/didChangeProblems", (found: Notifications["modes/didChangeProblems"]) => {
      this.problemsByWorkspace.set(found.workspace, found.problems);
      this.changes.fire();
    });
    client.onNotification("modes/runs/didUpdate", (run: Run) => this.runUpdates.fire(run));
    client.onNotification("modes/didRequestApproval", (approval: Approval) => {
      this.approvals.set(approval.id, approval);
      this.changes.fire();
    });
    client.onNotification("modes/didResolveApproval", ({ id }: { id: string }) => {
      this.approvals.delete(id);
      this.changes.fire();
    });
  }
}
