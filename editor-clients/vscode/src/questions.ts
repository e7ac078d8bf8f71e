// A question beside a text that the user reads first. A picker would cover that, and a plain notification would hide itself.

import { documents } from "./documents";
import { Notices } from "./notices";
import type { Preview } from "./protocol";
import { link, withoutBrackets } from "./text";

let asked = 0;
let settle: ((choice?: number) => void) | undefined;

/** A new question cancels any other. */
export async function chooseBeside<Item extends { label: string }>(
  preview: Preview | null,
  question: string,
  items: Item[],
): Promise<Item | undefined> {
  settle?.();
  const id = ++asked;
  const [path, notices] = [`/question/${id}/Preview`, new Notices()];
  const answered = new Promise<number | undefined>((resolve) => {
    settle = resolve;
  });
  if (preview) {
    await documents.preview(path, preview.text);
  }
  const links = items.map(({ label }, choice) => link(label, "agentModes.choose", { id, choice }));
  const text = `${withoutBrackets(question)} ${links.join(" · ")}`;
  notices.show([{ text, button: "Cancel", onButton: () => choose({ id }) }]);
  const choice = await answered;
  notices.show([]);
  await documents.close((each) => each === path);
  return choice === undefined ? undefined : items[choice];
}

export async function choose({ id, choice }: { id: number; choice?: number }): Promise<void> {
  if (id === asked) {
    settle?.(choice);
  }
}
