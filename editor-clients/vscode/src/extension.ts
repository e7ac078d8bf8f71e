import * as vscode from "vscode";
import { COMMANDS } from "./commands";
import { Prompts } from "./prompts";
import type { Mode } from "./protocol";
import { announce } from "./runs";
import { Server, serverPath } from "./server";
import { StatusItem } from "./status";
import { withoutLinks } from "./text";

let running: Server | undefined;

export async function activate({ subscriptions }: vscode.ExtensionContext): Promise<void> {
  const server = new Server();
  const [status, prompts] = [new StatusItem(server), new Prompts(server)];
  const actions = new Map<string, vscode.Disposable>();
  let latest = 0;
  running = server;

  async function refresh(): Promise<void> {
    const turn = ++latest;
    prompts.update();
    try {
      const [session, { tools }, { modes }] = await Promise.all([
        server.request("modes/current"),
        server.request("modes/tools"),
        server.request("modes/list", { all: true }),
      ]);
      if (turn === latest) {
        status.show(session, tools);
        registerActions(modes);
      }
    } catch (error) {
      if (turn === latest) {
        status.showFailure(messageOf(error));
      }
    }
  }

  // A keybinding may outlive its mode, so an action stays: the server then says what is wrong.
  function registerActions(modes: Mode[]): void {
    for (const { actionId, slug } of modes.filter((mode) => !actions.has(mode.actionId))) {
      const run = () => vscode.commands.executeCommand("agentModes.switch", slug);
      actions.set(actionId, vscode.commands.registerCommand(actionId, run));
    }
  }

  async function restart(): Promise<void> {
    if (!(await server.restart())) {
      void explainInstall();
    }
  }

  let document = server.document;
  subscriptions.push(
    status,
    new vscode.Disposable(() => vscode.Disposable.from(...actions.values()).dispose()),
    server.onDidChange(refresh),
    server.onDidUpdateRun(announce),
    vscode.workspace.onDidChangeWorkspaceFolders(refresh),
    vscode.window.onDidChangeActiveTextEditor(() => {
      if (document !== server.document) {
        document = server.document;
        void refresh();
      }
    }),
    vscode.workspace.onDidChangeConfiguration(
      (event) => event.affectsConfiguration("agentModes") && restart(),
    ),
    vscode.commands.registerCommand("agentModes.restart", restart),
    ...Object.entries(COMMANDS).map(([name, run]) =>
      vscode.commands.registerCommand(`agentModes.${name}`, (...args) =>
        run(server, ...args).catch(
          (error) => void vscode.window.showErrorMessage(withoutLinks(messageOf(error))),
        ),
      ),
    ),
    vscode.lm.registerMcpServerDefinitionProvider("agentModes", {
      provideMcpServerDefinitions() {
        const folder = server.folder ? ["--workspace", server.folder.uri.fsPath] : [];
        return [new vscode.McpStdioServerDefinition("agent-modes", serverPath(), ["mcp", ...folder])];
      },
    }),
    vscode.lm.registerTool<{ mode: string; reason?: string }>("switch_mode", {
      async invoke({ input: { mode, reason } }, token) {
        const params = { mode, reason, asker: "VS Code chat" };
        const { outcome, message } = await server.request("modes/requestSwitch", params, token);
        return new vscode.LanguageModelToolResult([
          new vscode.LanguageModelTextPart(`${outcome}: ${message}`),
        ]);
      },
    }),
  );
  await restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

async function explainInstall(): Promise<void> {
  const message =
    `Agent Modes could not run "${withoutLinks(serverPath())}". ` +
    'Install it by running "pipx install ." in a checkout of agent-modes, or set its path.';
  if (await vscode.window.showErrorMessage(message, "Set Path")) {
    await vscode.commands.executeCommand("workbench.action.openSettings", "agentModes.serverPath");
  }
}

function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
