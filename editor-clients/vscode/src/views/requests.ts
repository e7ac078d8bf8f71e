import type { Approval } from "../protocol";
import type { Server } from "../server";
import { clock, counted, folderAmongMany, joined, wrapped } from "../text";
import { badge, icon, note, type Row, Tree } from "./tree";

const PREVIEWS = { diff: "Show the diff", shellscript: "Show the whole command", json: "Show its input" };
const LINE_CHARACTERS = 29; // that fit in a side bar of the default width
const MOST_LINES = 5;

export function requestsView(server: Server): Tree {
  const tree: Tree = new Tree("requests", server, async () => {
    const missed = await server.missed();
    const waiting = [...server.approvals.values()];
    const requests = [...waiting, ...missed.filter(({ id }) => !server.approvals.has(id))];
    const tooltip = joined(
      waiting.length > 0 && `${counted(waiting.length, "request")} waiting`,
      missed.length > 0 && `${missed.length} missed`,
    );
    return {
      rows: requests.map((each) => row(each, !server.approvals.has(each.id), requests.length === 1)),
      badge: badge(requests.length, tooltip),
      selectsFirst: true,
    };
  });
  // The countdown is in the heading, since drawing a row again would close its tooltip.
  tree.every(1_000, () => {
    const deadlines = [...server.approvals.values()].map(({ expiresAt }) => Date.parse(expiresAt));
    const description = deadlines.length ? timeLeft(Math.min(...deadlines)) : undefined;
    if (tree.view.description !== description) {
      tree.view.description = description;
    }
  });
  return tree;
}

function timeLeft(deadline: number): string {
  const seconds = Math.max(Math.round((deadline - Date.now()) / 1000), 0);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")} left`;
}

function row(approval: Approval, isMissed: boolean, hasRoom: boolean): Row<Approval> {
  const { id, who, expiresAt, prompt, choices } = approval;
  return {
    key: isMissed ? `${id} missed` : id,
    rank: Number(isMissed),
    subject: approval,
    label: isMissed ? `Missed: ${who}` : who,
    description: joined(isMissed && clock(expiresAt), folderAmongMany(approval.workspace)),
    iconPath: isMissed
      ? icon("history", "list.warningForeground")
      : icon("question", "list.warningForeground"),
    tooltip: prompt
      .filter(({ kind }) => !(isMissed && kind === "terms"))
      .map(({ text }) => text)
      .join("\n"),
    actions: choices.map(({ command }) => command.replace("modes.", "")),
    isOpen: true,
    children: details(approval, hasRoom),
  };
}

function details({ id, kind, title, grants, prompt, preview }: Approval, hasRoom: boolean): Row[] {
  const texts = (wanted: string) => prompt.filter((line) => line.kind === wanted).map(({ text }) => text);
  const isCommand = preview?.language === "shellscript";
  const rows = [
    ...lines(title, "arrow-right"),
    ...(isCommand && !title.includes(preview.text) ? lines(preview.text, "terminal") : []),
    ...texts("reason").flatMap((text) => lines(text, "comment")),
  ];
  if (kind === "switch") {
    const children = [
      ...lines(grants.join("; "), "add"),
      ...texts("terms").flatMap((text) => lines(text, "info")),
    ];
    rows.push({ ...note("What a yes grants", icon("key")), isOpen: hasRoom, children });
  }
  if (preview) {
    const command = { title: "Review", command: "agentModes.review", arguments: [id] };
    rows.push({ ...note(PREVIEWS[preview.language], icon("eye", "textLink.foreground")), command });
  }
  return rows;
}

/** A row cannot wrap its text, so this gives one for each line. */
function lines(text: string, iconName: string): Row[] {
  return wrapped(text, LINE_CHARACTERS, MOST_LINES).map((line, at) => ({
    ...note(line, icon(at ? "blank" : iconName)),
    key: `${iconName} ${at} ${line}`,
    tooltip: text,
  }));
}
