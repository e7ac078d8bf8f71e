import * as changes from "./changes";
import { deleteMode, newMode, openFile } from "./editing";
import { allow, revoke } from "./grants";
import {
  accept,
  rejoin,
  revokeTrust,
  showTools,
  switchAgent,
  switchAll,
  switchMode,
  toggleAutoRun,
  trust,
} from "./modes";
import { answer, type Named, pickAnswer, review } from "./prompts";
import { choose } from "./questions";
import * as runs from "./runs";
import type { Server } from "./server";
import { connect, getStarted, runProgram, runStep } from "./setup";
import { filter, goToLimit, showMore } from "./views/activity";

/** The argument is what a keybinding, a link or a view's row hands over. */
type Command = (server: Server, argument: never) => Promise<unknown>;

const ANSWERS = [
  ...["approve", "approveAll", "approveAlways", "approveServer", "reject"],
  ...["grantMissed", "grantMissedAll", "dismissMissed"],
];

/** By their name after `agentModes.`. */
export const COMMANDS: Record<string, Command> = {
  switch: switchMode,
  switchAgent,
  switchAll,
  rejoin,
  showTools,
  toggleAutoRun,
  trust,
  revokeTrust,
  accept,

  answer: pickAnswer,
  review,
  ...Object.fromEntries(
    ANSWERS.map((name) => [name, (server: Server, named: Named) => answer(server, named, `modes.${name}`)]),
  ),
  allow,
  revoke,
  choose: (_, answer) => choose(answer),
  goToLimit,
  filter,
  showMore,

  showChange: changes.showChange,
  undoPart: changes.undoPart,
  undoAll: changes.undoAll,
  undoWarning: changes.undoWarning,
  keep: changes.keep,
  redo: changes.redo,

  startRun: runs.start,
  followRun: runs.follow,
  followUpRun: runs.followUp,
  pauseRun: runs.pause,
  resumeRun: runs.resume,
  showRunFile: runs.showFile,
  applyRun: runs.apply,
  archiveRun: runs.archive,

  newMode,
  deleteMode,
  openProjectModes: (server) => openFile(server, "project"),
  openGlobalModes: (server) => openFile(server, "global"),
  openSettings: (server) => openFile(server, "settings"),

  connect,
  getStarted,
  runStep: (_, name) => runStep(name),
  doctor: (server) => runProgram("Doctor", ["doctor"], server.folder?.uri),
  restart: (server) => server.restart(),
};
