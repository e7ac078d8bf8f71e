// Letting a denied call pass, and taking that back.

import * as vscode from "vscode";
import type { Event, Grant, Params } from "./protocol";
import { chooseBeside } from "./questions";
import { requireWorkspaceTrust, type Server, within } from "./server";
import { withoutLinks } from "./text";
import type { Row } from "./views/tree";

const LIVES: { label: string; params: Params["modes/allow"] }[] = [
  { label: "Allow once", params: {} },
  { label: "Allow for an hour", params: { seconds: 3600 } },
  { label: "Always allow", params: { always: true } },
];

export async function allow(server: Server, { subject: event }: Row<Event>): Promise<void> {
  const request = (params: Params["modes/allow"]) =>
    server.request("modes/allow", { ...within(event), id: event.id, ...params });
  const call = await request({ dryRun: true });
  let params = (await chooseBeside(call.preview, call.message, LIVES))?.params;
  if (params?.always) {
    requireWorkspaceTrust();
    const { preview, message, basis } = await request({ always: true, dryRun: true });
    const choice = { label: "Make this change", params: { always: true, basis } };
    params = (await chooseBeside(preview, message, [choice]))?.params;
  }
  if (params) {
    vscode.window.showInformationMessage(withoutLinks((await request(params)).message));
  }
}

export async function revoke(server: Server, { subject: grant }: Row<Grant>): Promise<void> {
  const { message } = await server.request("modes/revoke", { ...within(grant), id: grant.id });
  vscode.window.showInformationMessage(withoutLinks(message));
}
