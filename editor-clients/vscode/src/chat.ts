// What VS Code's own chat gets: our MCP server, and a tool to ask for a mode.

import * as vscode from "vscode";
import { type Server, serverPath } from "./server";

export function registerChatTools(server: Server): vscode.Disposable[] {
  return [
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
  ];
}
