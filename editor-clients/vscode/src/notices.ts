import * as vscode from "vscode";

/** Notifications that go away with their cause. A progress one is the only kind that can be withdrawn. */
export class Notices {
  private readonly shown = new Map<string, () => void>();

  /** Shows exactly these texts. One that the user has closed stays closed. */
  show(texts: string[]): void {
    for (const [text, withdraw] of this.shown) {
      if (!texts.includes(text)) {
        withdraw();
        this.shown.delete(text);
      }
    }
    for (const title of texts.filter((text) => !this.shown.has(text))) {
      const ended = new Promise<void>((withdraw) => this.shown.set(title, withdraw));
      void vscode.window.withProgress({ location: vscode.ProgressLocation.Notification, title }, () => ended);
    }
  }
}
