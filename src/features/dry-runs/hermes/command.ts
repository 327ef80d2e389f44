import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { AgentCall } from '../../../platform/calls/agent-tool.ts';
import { Refusal } from '../../../platform/contract/errors.ts';
import { revealed } from '../../../platform/contract/unseen.ts';
import type { HermesPlace } from '../../../platform/hermes/schemas.ts';
import type { Change } from '../contract/changes.ts';
import type { Verdict } from '../contract/dry-runs.ts';
import type { OpenDryRun } from '../dry-run.ts';
import { excerptOf, mayBeQuoted } from '../notes/excerpts.ts';
import type { AskRequest } from '../schemas.ts';
import { settingsInVariables } from '../variables.ts';
import { type Context, USAGE } from './context.ts';
import type { Holder, Holding } from './holders.ts';

type From = AgentCall & { place: HermesPlace };

const CHANGES_LISTED = 30;
const DIFFS_SHOWN = 4;
const DIFF_CHARACTERS = 600;
const LOG_CHARACTERS = 1000;
/** Less than Hermes gives a command. */
const VERDICT_MILLISECONDS = 20_000;
const REVIEW = 'Review it on the Dry runs page of Sharelet\'s console, or with "hermes ghost ui".';

const confinements: Record<Holding['record']['confinement'], string> = {
  overlay: 'an overlay, confined by bubblewrap',
  copy: 'a copy, confined by bubblewrap',
  clone: 'a clone, confined by sandbox-exec',
  unconfined: 'a copy with NO confinement, so commands can still change real files and use the network',
};

/** The reply to `/ghost …`. Whatever loosens only files a request. */
export async function answer(text: string, from: From, context: Context): Promise<string> {
  const [verb = 'status', ...words] = wordsOf(text);
  const holding = context.holders.find(from.place);
  if (verb.toLowerCase() === 'on') return switchOn(words, holding, from, context);
  const request = requestOf(verb.toLowerCase(), words);
  if (!request) return `Usage: /ghost ${USAGE}`;
  if (!holding) return 'No dry run is on here: changes go to the real disk. Begin one with /ghost on.';

  const run = (await context.dryRuns()).get(holding.record.id);
  if (request === 'status') return statusOf(run, holding.by);
  if (request === 'diff') return diffOf(run);
  const asked = context.asking.ask(run, request, from.agent);
  const outcome = await Promise.race([asked, sleep(VERDICT_MILLISECONDS, undefined, { ref: false })]);
  if (!outcome) return 'That is still running. /ghost status will show how it went.';
  if ('verdict' in outcome)
    return `${verdictOf(outcome.verdict)}\n${fenced(outcome.verdict.log.slice(-LOG_CHARACTERS))}`;
  return "Nothing has changed yet. That needs the owner's yes, on the Approvals page of Sharelet's console.";
}

/** Quotes keep a path's spaces, also the curled ones that phones type. */
function wordsOf(text: string): string[] {
  const words = text.matchAll(/["“”]([^"“”]*)["“”]|['‘]([^'’]*)['’](?!\S)|\S+/g);
  return Array.from(words, ([whole, double, single]) => double ?? single ?? whole);
}

function requestOf(verb: string, words: string[]): AskRequest | 'status' | 'diff' | undefined {
  if (verb === 'apply') return { action: verb, paths: words };
  const option = words.join(' ').replace(/^--/, '').toLowerCase();
  if (verb === 'off' && ['', 'keep', 'discard'].includes(option))
    return { action: verb, discard: option === 'discard' };
  if (option) return undefined;
  if (verb === 'status' || verb === 'diff') return verb;
  return verb === 'verify' || verb === 'discard' ? { action: verb } : undefined;
}

async function switchOn(words: string[], holding: Holding | undefined, from: From, context: Context): Promise<string> {
  const { place, agent } = from;
  if (place.backend !== 'local') {
    throw new Refusal('conflict', `A dry run needs Hermes's local terminal, and this one is ${place.backend}.`);
  }
  // Another dry run may allow more, so moving to one would be a loosening.
  if (holding?.record.state === 'on') {
    return `Already on.\n${await statusOf((await context.dryRuns()).get(holding.record.id), holding.by)}`;
  }
  const unconfined = words.includes('--unconfined');
  const folder = words.filter((word) => word !== '--root' && word !== '--unconfined').join(' ');
  const holder: Holder = place.typedIn ? `chat ${place.typedIn}` : `process ${place.process}`;
  const root = resolve(place.directory, folder.replace(/^--root=/, '').replace(/^~(?=\/|$)/, homedir()));
  const kept = folder ? undefined : holding?.record;
  const scope = place.typedIn ? holder : undefined;
  const run = await context.asking.start(
    { root: kept?.root ?? root, scope, unconfined, hide: context.hidden(), ...settingsInVariables() },
    agent,
  );
  await context.holders.add(run.record, [holder]);
  return statusOf(run, holder);
}

async function statusOf(run: OpenDryRun, by: Holding['by']): Promise<string> {
  const { version, changes } = await run.changes();
  const { root, state, confinement, blocked, verdict, failure } = run.view();
  const high = changes.filter(({ risk }) => risk === 'high').length;
  return [
    state === 'on'
      ? `The dry run of ${root} is on: ${confinements[confinement]}.\nIt covers ${coverageOf(by)}.`
      : `The dry run of ${root} is off: changes go to the real disk. Its own changes are kept.`,
    `Changes: ${changes.length}. High risk: ${high}. Blocked attempts: ${blocked.length}.`,
    verdict && `${verdictOf(verdict)}${verdict.version === version ? '' : ' Files have changed since.'}`,
    failure && `An approved request failed: ${failure}`,
    changes.length > 0 && REVIEW,
  ]
    .filter(Boolean)
    .join('\n');
}

function coverageOf(by: Holding['by']): string {
  if (by === 'profile') return 'every conversation of this Hermes profile';
  if (by === 'folder') return 'every conversation that works in that folder';
  if (!by.startsWith('process')) return 'this conversation and its subagents';
  return 'every conversation of this Hermes process, as Hermes does not say which one asked, and any that works in that folder';
}

function verdictOf({ outcome, command, exitCode }: Verdict): string {
  return `Verify ${{ passed: 'passed', failed: `failed (exit code ${exitCode})`, timed_out: 'timed out' }[outcome]}: ${command}`;
}

async function diffOf(run: OpenDryRun): Promise<string> {
  const { changes } = await run.changes();
  if (changes.length === 0) return 'The dry run has no changes.';
  const listed = changes.filter(({ folded }) => !folded).slice(0, CHANGES_LISTED);
  const lines = listed.map(lineOf);
  if (changes.length > listed.length) lines.push(`and ${changes.length - listed.length} more`);
  for (const change of listed.filter(mayBeQuoted).slice(0, DIFFS_SHOWN)) {
    const { path, diff } = await excerptOf(run, change, DIFF_CHARACTERS);
    lines.push('', `=== ${JSON.stringify(path)}`, diff.trimEnd());
  }
  return `${fenced((await run.masking()).mask(lines.join('\n')))}\n${REVIEW}`;
}

function lineOf({ risk, change, path, reason, conflict }: Change): string {
  const remarks = [risk !== 'low' && reason, conflict && 'conflict'].filter(Boolean).join(', ').replaceAll('_', ' ');
  return `${risk.padEnd(6)} ${change.padEnd(10)} ${path.replaceAll('\n', '␊')}${remarks && ` (${remarks})`}`;
}

/** Chat apps format a reply, and terminals obey its escapes. What a command wrote must stay text in both. */
function fenced(text: string): string {
  return `\`\`\`\n${revealed(text.replaceAll('\r\n', '\n')).replaceAll('```', "'''").trimEnd()}\n\`\`\``;
}
