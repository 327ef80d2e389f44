import { messageOf } from '../../../platform/contract/errors.ts';
import type { JsonObject } from '../../../platform/contract/json.ts';
import { entriesOf } from '../../../platform/sandbox/paths.ts';
import { blockedSentence } from '../contract/confinement.ts';
import type { Listing } from '../definition.ts';
import type { Call, CallOutcome, GuestRun, Turn } from '../toolbox.ts';
import type { ConfinedServer } from './confined-server.ts';
import type { ConfinedServers } from './confined-servers.ts';
import type { Grant } from './grant.ts';

/** Many tools report a failure as an ordinary result. */
const soundsFailed = /^.{0,40}\b(error|failed|could not|unable to|cannot)\b/i;

/**
 * A run with files has the process alone, so that no other run can see them. So has the owner's trial, so that
 * nothing that a guest chose is taken for its own. Resolves to nothing if the process was stopped meanwhile.
 */
export async function takeTurnIn(
  all: ConfinedServers,
  grant: Grant,
  guest: GuestRun | undefined,
  signal: AbortSignal,
): Promise<[Turn, ConfinedServer] | undefined> {
  const holder = guest?.link ?? 'agents';
  const isAlone = Boolean(guest?.hasFiles || guest?.isTrial);
  const confined = await all.enter(grant, { holder, isAlone, signal });
  if (!confined) return undefined;
  const { turns, server, runsFolder } = confined;
  function end(): void {
    // The server has made a run's files impossible to take back, and the next run must not find them.
    if (guest?.hasFiles && entriesOf(runsFolder.folder).length > 0 && !all.isClosed) server.restart();
    turns.leave(holder);
  }
  try {
    if (isAlone && confined.mayBeBusy) server.restart();
    await server.wake(signal);
    if (guest?.isTrial) await confined.forgetBlocked();
    all.beforeCall();
    return [{ runsFolder, masking: server.masking, end }, confined];
  } catch (error) {
    turns.leave(holder);
    throw error;
  }
}

/** Makes a call within its turn, saves what it wrote, and says what confinement had to do with a failure. */
export async function callConfined(
  all: ConfinedServers,
  confined: ConfinedServer,
  nameIn: (listing: Listing) => string | undefined,
  args: JsonObject,
  call: Call,
): Promise<CallOutcome> {
  const { server } = confined;
  const offered = (): string | undefined => confined.listing && nameIn(confined.listing);
  const name = offered();
  if ('problem' in server.status) return { kind: 'unsent', detail: server.status.problem };
  if (name === undefined)
    return { kind: 'unsent', detail: 'Confined, the server does not offer this tool as it was reviewed.' };
  const startedAt = Date.now();
  const outcome = await server.call(name, args, { ...call, maySend: () => offered() === name && call.maySend() });
  if (outcome.kind === 'unsent') return outcome;
  if (outcome.kind === 'uncertain') confined.mayBeBusy = true;
  try {
    all.afterCall(confined);
  } catch (error) {
    return { kind: 'failed', cause: 'error', detail: `What the tool wrote could not be saved: ${messageOf(error)}` };
  }
  const words = complaintIn(outcome);
  if (words === undefined && !call.guest?.isTrial) return outcome;
  const blocked = await confined.explain(
    words ?? '',
    words === undefined ? Number.POSITIVE_INFINITY : startedAt,
    call.guest?.isTrial ? 'trial' : 'run',
    // An ordinary result may repeat what a guest has stored.
    outcome.kind === 'answered' && !outcome.result.isError ? JSON.stringify(args) : undefined,
  );
  return blocked.length > 0 ? { ...outcome, blocked: blockedSentence(blocked) } : outcome;
}

function complaintIn(outcome: CallOutcome): string | undefined {
  if (outcome.kind !== 'answered') return outcome.detail;
  const { content, isError } = outcome.result;
  const [first] = content;
  if (!isError && !(first?.type === 'text' && soundsFailed.test(first.text.slice(0, 100)))) return undefined;
  return content.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n');
}
