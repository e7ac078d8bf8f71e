import * as vscode from "vscode";

export interface Notice {
  /** Tells it from others. By default its text does. */
  key?: string;
  text: string;
  /** Only a notification with a button shows more than one line. */
  button: string;
  onButton?: () => unknown;
}

/** Notifications that go away with their cause. A progress one is the only kind that can be withdrawn. */
export class Notices {
  private readonly shown = new Map<string, () => void>();

  /** Shows exactly these. One that the user has closed stays closed. */
  show(notices: Notice[]): void {
    const wanted = new Map(notices.map((notice) => [notice.key ?? notice.text, notice]));
    for (const [key, withdraw] of this.shown) {
      if (!wanted.has(key)) {
        withdraw();
        this.shown.delete(key);
      }
    }
    for (const [key, { text, button, onButton }] of [...wanted].filter(([key]) => !this.shown.has(key))) {
      const ended = new Promise<void>((withdraw) => this.shown.set(key, withdraw));
      // VS Code takes a text here for the button's label, though its types allow only `true`, for "Cancel".
      const cancellable = button as unknown as boolean;
      const options = { location: vscode.ProgressLocation.Notification, title: text, cancellable };
      void vscode.window.withProgress(options, (_, token) => {
        token.onCancellationRequested(() => onButton?.());
        return ended;
      });
    }
  }
}
