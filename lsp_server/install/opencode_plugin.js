// Written by `agent-modes install NAME`. It puts each tool call to the agent-modes hook.
import { execFile } from "node:child_process";

const { command, isShared, advice, timeout } = "SETTINGS";

export const AgentModes = async ({ directory }) => {
  let servers = [];
  // A subagent has a session of its own, and must work under its parent's mode.
  const parents = new Map();
  const conversationOf = (id) => (parents.has(id) ? conversationOf(parents.get(id)) : id);

  const hook = (payload) =>
    new Promise((resolve, reject) => {
      const child = execFile(command[0], command.slice(1), { cwd: directory, timeout }, (error, output) => {
        if (error && !(isShared && error.code === "ENOENT")) {
          reject(new Error(`${advice} ${error.message}`));
        } else {
          resolve(output || "{}");
        }
      });
      child.stdin?.on("error", () => {}); // the hook has ended early, which is reported above
      child.stdin?.end(JSON.stringify({ ...payload, cwd: directory, mcp_servers: servers }));
    }).then(JSON.parse);

  return {
    config: async (config) => {
      servers = Object.keys(config.mcp ?? {});
    },
    event: async ({ event }) => {
      const session = event.type.startsWith("session.") && event.properties.info;
      if (session?.parentID) {
        parents.set(session.id, session.parentID);
      }
    },
    "chat.message": async ({ sessionID }, { parts }) => {
      const prompt = parts.find((part) => part.type === "text")?.text;
      await hook({ hook_event_name: "UserPromptSubmit", session_id: conversationOf(sessionID), prompt }).catch(() => {});
    },
    "tool.execute.before": async (input, output) => {
      const call = { tool_name: input.tool, tool_input: output.args, tool_use_id: input.callID };
      const reply = await hook({ hook_event_name: "PreToolUse", session_id: conversationOf(input.sessionID), ...call });
      if (reply.decision === "deny") {
        throw new Error(reply.reason);
      }
      Object.assign(output.args, reply.hookSpecificOutput?.tool_input);
    },
    "experimental.chat.system.transform": async (input, output) => {
      const session_id = conversationOf(input.sessionID);
      const reply = await hook({ hook_event_name: "SessionStart", session_id }).catch(() => ({}));
      if (reply.hookSpecificOutput) {
        output.system.push(reply.hookSpecificOutput.additionalContext);
      }
    },
  };
};
