import { execFile } from "node:child_process";
import { homedir } from "node:os";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { type ClientCapabilities, LanguageClient, State } from "vscode-languageclient/node";
import type { Approval, Params, Results, Run } from "./protocol";

const FILES = ["**/.roomodes", "**/.kilocodemodes", "**/custom_modes.{yaml,json}", "**/agent-modes/*.toml"];

export function serverPath(): string {
  const path = vscode.workspace.getConfiguration("agentModes").get<string>("serverPath") || "agent-modes";
  return path.replace(/^~(?=[\\/])/, homedir());
}

function logLevel(): string {
  return vscode.workspace.getConfiguration("agentModes").get("logLevel", "info");
}

export function requireWorkspaceTrust(): void {
  if (!vscode.workspace.isTrusted) {
    throw new Error("This needs a trusted workspace.");
  }
}

/** The connection, and the requests that wait for the user. */
export class Server {
  readonly approvals = new Map<string, Approval>();
  private readonly changes = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changes.event;
  private readonly runUpdates = new vscode.EventEmitter<Run>();
  readonly onDidUpdateRun = this.runUpdates.event;
  private readonly output = vscode.window.createOutputChannel("Agent Modes");
  private client: Promise<LanguageClient | undefined> = Promise.resolve(undefined);
  private lastFolder: vscode.WorkspaceFolder | undefined;
  private lastDocument: string | undefined;

  /** The file of the active editor, or of the one that was active last. */
  get document(): string | undefined {
    const uri = vscode.window.activeTextEditor?.document.uri;
    if (uri?.scheme === "file") {
      this.lastDocument = uri.toString();
    }
    return this.lastDocument;
  }

  /** The folder of the active editor, or the one that was active last. */
  get folder(): vscode.WorkspaceFolder | undefined {
    const uri = vscode.window.activeTextEditor?.document.uri;
    const folders = vscode.workspace.workspaceFolders ?? [];
    const wanted = (uri && vscode.workspace.getWorkspaceFolder(uri)) ?? this.lastFolder;
    this.lastFolder = folders.find((each) => each.uri.toString() === wanted?.uri.toString()) ?? folders[0];
    return this.lastFolder;
  }

  /** Resolves to whether the server is running. */
  async restart(): Promise<boolean> {
    this.client = this.stop().then(() => this.start());
    const isRunning = (await this.client) !== undefined;
    this.changes.fire();
    return isRunning;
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
      throw new Error("The agent-modes server is not running.");
    }
    const scoped = { workspace: this.folder?.uri.toString(), document: this.document, ...params };
    return token ? client.sendRequest(method, scoped, token) : client.sendRequest(method, scoped);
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
              if (name === "modes.trust") {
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
        capabilities.experimental = { modes: { version: 1 } };
      },
      initialize: () => undefined,
      getState: () => ({ kind: "static" }),
      clear: () => undefined,
    });
    client.onDidChangeState(({ newState }) => {
      if (newState === State.Stopped) {
        this.approvals.clear(); // a new server reports those that are still pending
      }
      this.changes.fire();
    });
    for (const method of [
      "modes/didSwitch",
      "modes/didSeeAgent",
      "modes/didChangeAgents",
      "modes/didChangeList",
    ]) {
      client.onNotification(method, () => this.changes.fire());
    }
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
