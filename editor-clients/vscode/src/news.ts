// Notifications about runs and warnings. Each lasts only while it is true.

import { Notices } from "./notices";
import { needsReview } from "./runs";
import type { Server } from "./server";
import { link, withoutBrackets } from "./text";

export class News {
  private readonly notices = new Notices();
  /** The ids of the runs and warnings that came while this window was open. The views list the older ones. */
  private readonly recent = new Set<string>();
  private turn = 0;

  constructor(private readonly server: Server) {}

  add(id: string): void {
    this.recent.add(id);
    void this.update();
  }

  async update(): Promise<void> {
    if (this.recent.size === 0) {
      return;
    }
    const turn = ++this.turn;
    const [runs, warnings] = await Promise.all([this.server.runs(), this.server.warnings()]).catch(() => [
      [],
      [],
    ]);
    const isRecent = ({ id }: { id: string }) => this.recent.has(id);
    const texts = [
      ...runs
        .filter(isRecent)
        .filter(needsReview)
        .map((run) => `${withoutBrackets(run.notice ?? "")} ${link("Review", "agentModes.runs.focus", {})}`),
      ...warnings.filter(isRecent).map(({ id, workspace, text }) => {
        const row = { subject: { id, workspace } };
        const links = [link("Undo", "agentModes.undoWarning", row), link("Keep", "agentModes.keep", row)];
        return `${withoutBrackets(text)} ${links.join(" · ")}`;
      }),
    ];
    if (turn === this.turn) {
      this.notices.show(texts.map((text) => ({ text, button: "Hide" })));
    }
  }
}
