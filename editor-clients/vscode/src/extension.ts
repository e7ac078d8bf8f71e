import * as vscode from "vscode";
import { reportBuffers } from "./buffers";
import { registerChatTools } from "./chat";
import { COMMANDS } from "./commands";
import { documents } from "./documents";
import { LockedFiles } from "./explorer";
import { News } from "./news";
import { Notices } from "./notices";
import { Prompts } from "./prompts";
import type { Mode } from "./protocol";
import { refreshDiffs } from "./runs";
import { missingProgram, Server } from "./server";
import { loadWalkthroughs } from "./setup";
import { StatusItem } from "./status";
import { messageOf, withoutLinks } from "./text";
import { activityView } from "./views/activity";
import { agentsView } from "./views/agents";
import { requestsView } from "./views/requests";
import { runsView } from "./views/runs";
import { rowOf } from "./views/tree";

let running: Server | undefined;

export async function activate({ subscriptions }: vscode.ExtensionContext): Promise<void> {
  const server = new Server();
  const [status, prompts, problems] = [new StatusItem(server), new Prompts(server), new Notices()];
  const news = new News(server);
  const actions = new Map<string, vscode.Disposable>();
  let latest = 0;
  running = server;

  async function refresh(): Promise<void> {
    const turn = ++latest;
    prompts.update();
    void news.update();
    const texts = server.state === "missing" ? [missingProgram()] : server.problems;
    problems.show(texts.map((text) => ({ text, button: "Hide" })));
    void vscode.commands.executeCommand("setContext", "agentModes.state", server.state);
    if (server.state === "starting") {
      return status.showStarting();
    }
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

  let document = server.document;
  function followDocument(): void {
    if (document !== server.document) {
      document = server.document;
      void refresh();
    }
  }

  subscriptions.push(
    status,
    documents.register(),
    new LockedFiles(server),
    ...[agentsView, requestsView, activityView, runsView].map((view) => view(server)),
    ...registerChatTools(server),
    new vscode.Disposable(() => vscode.Disposable.from(...actions.values()).dispose()),
    server.onDidChange(refresh),
    server.onDidUpdateRun((run) => {
      news.add(run.id);
      void refreshDiffs(server, run);
    }),
    server.onDidLog(({ id, kind }) => ["breach", "discard"].includes(kind) && news.add(id)),
    reportBuffers(server),
    vscode.workspace.onDidOpenTextDocument(chooseLanguage),
    vscode.workspace.onDidChangeWorkspaceFolders(() => server.changed()),
    vscode.window.onDidChangeActiveTextEditor(followDocument),
    vscode.window.tabGroups.onDidChangeTabs(followDocument),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (["serverPath", "logLevel"].some((name) => event.affectsConfiguration(`agentModes.${name}`))) {
        void server.restart();
      }
    }),
    ...Object.entries(COMMANDS).map(([name, run]) =>
      vscode.commands.registerCommand(`agentModes.${name}`, (argument) =>
        run(server, rowOf(argument) as never).catch(
          (error) => void vscode.window.showErrorMessage(withoutLinks(messageOf(error))),
        ),
      ),
    ),
  );
  vscode.workspace.textDocuments.forEach(chooseLanguage);
  loadWalkthroughs();
  await server.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

/** A modes file has one name for both of its syntaxes, so its text must tell. */
function chooseLanguage(document: vscode.TextDocument): void {
  const isModesFile = /\/\.(roo|kilocode)modes$/.test(document.uri.path);
  if (isModesFile && document.languageId === "yaml" && /^\s*\{\s*["}]/.test(document.getText())) {
    void vscode.languages.setTextDocumentLanguage(document, "json");
  }
}
