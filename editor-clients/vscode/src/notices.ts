import * as vscode from "vscode";

export interface Notice {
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
    for (const [text, withdraw] of this.shown) {
      if (!notices.some((notice) => notice.text === text)) {
        withdraw();
        this.shown.delete(text);
      }
    }
    for (const { text, button, onButton } of notices.filter(({ text }) => !this.shown.has(text))) {
      const ended = new Promise<void>((withdraw) => this.shown.set(text, withdraw));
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
