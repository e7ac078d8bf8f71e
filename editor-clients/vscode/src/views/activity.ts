// What needs the user comes first. Below it are their grants, and each agent's other calls.

import * as vscode from "vscode";
import type { Event, Grant } from "../protocol";
import type { Server } from "../server";
import { clock, counted, folderAmongMany, joined, withoutIcons } from "../text";
import { badge, icon, note, type Row, Tree } from "./tree";

const PAGE = 100;
const WARNING = icon("warning", "list.warningForeground");
const URGENT: Record<string, vscode.ThemeIcon> = {
  denial: icon("circle-slash", "list.errorForeground"),
  breach: WARNING,
  discard: WARNING,
  widened: WARNING,
  loosened: WARNING,
};
const ORDINARY: Record<string, vscode.ThemeIcon> = {
  call: icon("check"),
  outcome: icon("question"),
  exception: icon("unlock"),
  revoked: icon("lock"),
  switch: icon("arrow-swap"),
  undo: icon("discard"),
};
const OUTCOMES: Record<string, string> = { timeout: "missed", superseded: "replaced" };

/** What the user has chosen to see. */
const wanted: { limit: number; agent?: { id: string; who: string } } = { limit: PAGE };

export function activityView(server: Server): Tree {
  let unseen = 0;
  const tree: Tree = new Tree("activity", server, async () => {
    const [urgent, ordinary, grants] = await Promise.all([
      latest(server, URGENT),
      latest(server, ORDINARY),
      server.fromEachFolder(async (scope) => (await server.request("modes/grants", scope)).grants),
    ]);
    const rows = [...urgentRows(urgent), ...grantRows(grants), ...agentRows(ordinary)];
    if (Math.max(urgent.length, ordinary.length) >= wanted.limit) {
      const command = { title: "Show More", command: "agentModes.showMore" };
      rows.push({ ...note("Show more", icon("ellipsis")), rank: 3, command });
    }
    if (wanted.agent && rows.length === 0) {
      rows.push(note("It has done nothing yet."));
    }
    unseen = tree.view.visible ? 0 : unseen;
    const open = rows.filter(({ actions }) => actions?.includes("allow")).length;
    tree.view.description = joined(wanted.agent?.who, open > 0 && `${open} denied`);
    return { rows, badge: badge(unseen, `${counted(unseen, "call")} denied`) };
  });
  server.onDidLog(({ kind }) => {
    unseen += Number(kind === "denial");
    // A hidden view need not follow each call: those are in closed groups.
    if (kind !== "call" || tree.view.visible || tree.getChildren().length === 0) {
      tree.reload();
    }
  });
  tree.every(10_000, () => tree.view.visible && tree.reload()); // a grant expires, or a call gets its result
  return tree;
}

export async function showMore(server: Server): Promise<void> {
  wanted.limit += 3 * PAGE;
  server.changed();
}

export async function filter(server: Server): Promise<void> {
  const agents = await server.fromEachFolder(
    async (scope) => (await server.request("modes/agents", scope)).agents,
  );
  const items = agents
    .filter(({ parent }) => parent === null)
    .map((agent) => ({
      label: withoutIcons(agent.who),
      description: withoutIcons(agent.title ?? ""),
      agent,
    }));
  const everyone = { label: "All agents", agent: undefined };
  const picked = await vscode.window.showQuickPick([everyone, ...items], { title: "Show Whose Activity?" });
  if (picked) {
    wanted.agent = picked.agent;
    server.changed();
  }
}

async function latest(server: Server, icons: object): Promise<Event[]> {
  const params = {
    limit: wanted.limit,
    kinds: Object.keys(icons),
    agent: wanted.agent?.id,
    hideReading: true,
  };
  const events = await server.fromEachFolder(
    async (scope) => (await server.request("modes/log", { ...scope, ...params })).events,
  );
  return events.sort((a, b) => Number(b.id) - Number(a.id));
}

/** A call that an agent tries again and again has one row. */
function urgentRows(events: Event[]): Row[] {
  const repeats = grouped(events, ({ kind, agent, command, summary, id }) =>
    kind === "denial" ? `${agent} ${command ?? summary}` : id,
  );
  const rows = [...repeats].map(([key, [event, ...earlier]]) => {
    const isSettled = event.kind === "denial" && !event.canAllowOnce;
    return {
      ...row(event),
      key,
      description: joined(earlier.length > 0 && `${earlier.length + 1}×`, event.who, details(event)),
      iconPath: isSettled ? icon("circle-slash", "disabledForeground") : URGENT[event.kind],
      actions: [event.canAllowOnce && "allow", event.limit !== null && "goToLimit"],
      isSettled,
    };
  });
  return rows.sort((a, b) => Number(a.isSettled) - Number(b.isSettled));
}

function grantRows(all: Grant[]): Row[] {
  const grants = all.filter(({ agent }) => !wanted.agent || [null, wanted.agent.id].includes(agent));
  const children = grants.map((grant) => ({
    key: grant.id,
    subject: grant,
    label: grant.summary,
    description: joined(
      grant.life === "timed" ? `until ${clock(grant.expiresAt ?? "")}` : grant.life,
      grant.who,
    ),
    tooltip: grant.text,
    iconPath: icon("unlock"),
    actions: ["revoke"],
  }));
  const heading = {
    ...note("Allowed by you", icon("key")),
    description: String(grants.length),
    rank: 1,
    isOpen: true,
  };
  return grants.length ? [{ ...heading, children }] : [];
}

function agentRows(events: Event[]): Row[] {
  const byAgent = grouped(events, ({ agent, agentName }) => agent?.split("::")[0] ?? agentName ?? "");
  return [...byAgent].map(([key, own]) => ({
    ...note(own[0].who ?? "You", icon(key ? "hubot" : "account")),
    key: `agent ${key}`,
    rank: 2,
    description: own[0].summary,
    children: own.map(row),
  }));
}

function row(event: Event): Row<Event> {
  const { id, kind, summary, command, reason, who } = event;
  return {
    key: id,
    subject: event,
    label: summary,
    description: details(event),
    iconPath: failure(event) ? icon("close") : ORDINARY[kind],
    tooltip: [who, command ?? summary, reason].filter(Boolean).join("\n\n"),
  };
}

function details(event: Event): string {
  const outcome = event.outcome && (OUTCOMES[event.outcome] ?? event.outcome);
  return joined(outcome, failure(event), folderAmongMany(event.workspace), clock(event.at));
}

function failure({ result, exitCode }: Event): string | false {
  if (result === "not-run") {
    return "not run";
  }
  return result === "failed" && (exitCode ? `exit ${exitCode}` : "failed");
}

function grouped(events: Event[], keyOf: (event: Event) => string): Map<string, [Event, ...Event[]]> {
  const groups = new Map<string, [Event, ...Event[]]>();
  for (const event of events) {
    const group = groups.get(keyOf(event));
    groups.set(keyOf(event), group ? [...group, event] : [event]);
  }
  return groups;
}

export async function goToLimit(_: Server, { subject: { limit } }: Row<Event>): Promise<void> {
  if (limit) {
    const selection = new vscode.Range(limit.line, 0, limit.line + 1, 0);
    await vscode.window.showTextDocument(vscode.Uri.parse(limit.uri), { selection });
  }
}
