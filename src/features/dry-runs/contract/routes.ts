import { z } from 'zod';
import { route, typed } from '../../../platform/contract/route.ts';
import {
  applySchema,
  askSchema,
  changeAllowedSchema,
  commandSchema,
  discardSchema,
  inputSchema,
  offSchema,
  setAllowedSchema,
  startSchema,
  undoSchema,
  verifySchema,
  withoutCredentials,
} from '../schemas.ts';
import type { ApplyOutcome, ChangeDetail, ChangeList, Preview, UndoOutcome } from './changes.ts';
import type { CommandEvent } from './commands.ts';
import type { AskOutcome, DryRun, ModelNotes, Verdict } from './dry-runs.ts';

export const dryRunRoutes = {
  // On both doors. An agent has them for the dry runs that it or the owner began, and gets what commands wrote masked.
  list: route('GET', '/ghost', { reply: typed<DryRun[]>(), topics: ['dry-runs'] }),
  /** If the folder has one of that scope already, it is switched on. */
  start: route('POST', '/ghost', {
    body: startSchema,
    reply: typed<DryRun>(),
    loosens: 'depends',
    sentence: 'sign.dry_run_start',
    secrets: { testCommand: withoutCredentials },
  }),
  get: route('GET', '/ghost/:id', { reply: typed<DryRun>(), topics: ['dry-runs'] }),
  changes: route('GET', '/ghost/:id/changes', { reply: typed<ChangeList>(), topics: ['dry-runs'] }),
  /** Not found once that change has moved on. */
  detail: route('GET', '/ghost/:id/changes/:change', { reply: typed<ChangeDetail>() }),
  /** The reply is a stream, with one event on each line. */
  run: route('POST', '/ghost/:id/commands', { body: commandSchema, reply: typed<CommandEvent>(), loosens: false }),
  input: route('POST', '/ghost/:id/commands/:command', { body: inputSchema, reply: typed<object>(), loosens: false }),

  // On the owner's door.
  preview: route('GET', '/ghost/:id/changes/:change/:side', {
    params: z.object({ id: z.string(), change: z.string(), side: z.enum(['before', 'after']) }),
    reply: typed<Preview>(),
  }),
  setAllowed: route('PUT', '/ghost/:id/allowed', {
    body: setAllowedSchema,
    reply: typed<DryRun>(),
    loosens: 'depends',
    sentence: 'sign.dry_run_allow',
  }),
  changeAllowed: route('PATCH', '/ghost/:id/allowed', {
    body: changeAllowedSchema,
    reply: typed<DryRun>(),
    loosens: 'depends',
    sentence: 'sign.dry_run_allow',
  }),
  /** Held until the test command ends, which it does if the caller leaves. */
  verify: route('POST', '/ghost/:id/verify', {
    body: verifySchema,
    reply: typed<Verdict>(),
    loosens: 'depends',
    sentence: 'sign.dry_run_verify',
    secrets: { command: withoutCredentials },
  }),
  apply: route('POST', '/ghost/:id/apply', {
    body: applySchema,
    bodyLimit: 32 * 1024 * 1024,
    reply: typed<ApplyOutcome>(),
    sentence: 'sign.dry_run_apply',
  }),
  undo: route('POST', '/ghost/:id/undo', {
    body: undoSchema,
    reply: typed<UndoOutcome>(),
    sentence: 'sign.dry_run_undo',
  }),
  discard: route('POST', '/ghost/:id/discard', {
    body: discardSchema,
    reply: typed<DryRun>(),
    loosens: 'depends',
    sentence: 'sign.dry_run_discard',
  }),
  off: route('POST', '/ghost/:id/off', {
    body: offSchema,
    reply: typed<{ kept: boolean }>(),
    loosens: 'depends',
    sentence: 'sign.dry_run_off',
  }),
  notes: route('GET', '/ghost/:id/notes', { reply: typed<ModelNotes>(), topics: ['dry-run-notes'] }),
  /** Asks a model for the notes that are missing. */
  writeNotes: route('POST', '/ghost/:id/notes', { reply: typed<ModelNotes>(), sentence: 'sign.dry_run_notes' }),

  // On the agent's door.
  /** Notes a tool that the agent itself has refused. */
  blocked: route('POST', '/ghost/:id/blocked', { body: z.object({ target: z.string() }), reply: typed<object>() }),
  ask: route('POST', '/ghost/:id/ask', { body: askSchema, reply: typed<AskOutcome>() }),
  /** Puts every conversation of the Hermes profile into the folder's dry run. */
  coverProfile: route('POST', '/hermes/dry-runs/profile', {
    body: z.object({ root: z.string() }),
    reply: typed<{ text: string }>(),
  }),
};
