import { Refusal } from '../../../../platform/contract/errors.ts';
import { tabLimits } from '../../contract/tabs.ts';
import type { CommandsNamed, Gate } from '../gate.ts';
import { PageChanged, type SessionId } from '../tab/debuggee.ts';
import type { Frame } from '../tab/frames.ts';
import { inTab, type Visit } from '../visit.ts';
import { hasMark, setMark } from './marks.ts';
import { prepare, type Script } from './script-source.ts';

const timeout = (tabLimits.commandSeconds - 5) * 1000;

/**
 * No filter can stop a script that runs freely in a page from sending or from filling a password field. So it runs
 * freely only where both are allowed. Otherwise V8 lets it read the page and change nothing, and with `scriptWrites`
 * one that does more runs in a worker, which has the site's cookies and no page.
 */
export function scriptCommands(gate: Gate): CommandsNamed<'script'> {
  async function run(visit: Visit, frame: Frame, script: Script): Promise<string> {
    const { policy } = gate;
    const mayWrite = policy.isOn('scriptWrites') && policy.isOn('act');
    const isFree = mayWrite && policy.isOn('passwords');
    const frames = await visit.frames();
    const refuseNearSecret = async (): Promise<void> => {
      if (!(await hasMark('secret', frame.url))) return;
      throw new Refusal(
        'forbidden',
        'A stored secret was filled on this site, so no script runs here until the browser restarts.',
      );
    };
    await refuseNearSecret();
    if (isFree) {
      await policy.blockRequests(visit.tab.id, frame.url);
      await setMark('script', frame.url);
      await refuseNearSecret();
      return runFreely(visit, script, frame.session, frame.context?.uniqueId);
    }
    for (const each of policy.isOn('passwords') ? [] : frames.filter(({ session }) => !session)) {
      if (await visit.call(each, 'holdsPassword')) {
        throw new Refusal(
          'forbidden',
          'A password field holds a value, and scripts then need the "passwords" switch.',
          { data: { switch: 'passwords' } },
        );
      }
    }
    const value = await runReadOnly(visit, frame, script);
    if (value !== undefined) return value;
    if (mayWrite) return policy.blockRequests(visit.tab.id, frame.url).then(() => runInWorker(visit, frame, script));
    throw new Refusal(
      'forbidden',
      'Without the "scriptWrites" switch a script may only read, and this one was stopped before it did anything. await, fetch, console.log, outerHTML, new URL, closest, getBoundingClientRect, localStorage.getItem and getElementById count as more than reading. querySelector does not.',
      { data: { switch: 'scriptWrites' } },
    );
  }

  return {
    script: inTab(gate, ['js'], async (visit, { source }) => {
      const { frame } = await visit.aim(async () => ({ frame: await visit.top() }));
      if (!frame.context) throw new PageChanged();
      let value = '';
      await visit.perform(async () => {
        value = await run(visit, frame, prepare(source));
      });
      return { value, notes: visit.notes };
    }),
  };
}

/** Nothing if the script tried to change something. */
async function runReadOnly({ tab }: Visit, { context }: Frame, { atOnce }: Script): Promise<string | undefined> {
  if (!atOnce) return undefined;
  const request = { expression: atOnce, uniqueContextId: context?.uniqueId, throwOnSideEffect: true, timeout };
  const { result, exceptionDetails } = await tab.debuggee.send('Runtime.evaluate', request);
  return exceptionDetails ? undefined : outcomeOf(result.value);
}

async function runFreely(
  { tab }: Visit,
  script: Script,
  session: SessionId,
  uniqueContextId?: string,
): Promise<string> {
  const request = { expression: script.awaiting, uniqueContextId, awaitPromise: true, userGesture: true, timeout };
  const { result } = await tab.debuggee.send('Runtime.evaluate', request, session);
  return outcomeOf(result.value ?? `!${result.description}`);
}

async function runInWorker(visit: Visit, frame: Frame, script: Script): Promise<string> {
  const { debuggee, worlds } = visit.tab;
  const pageless =
    'Without the "passwords" switch, a script that does more than read runs apart from the page: it has fetch, and no document.';
  try {
    const address = (await worlds.evaluate(frame, 'shareletPage.startWorker()')) as string;
    await debuggee.until(1, () => debuggee.workers.has(address));
    const session = debuggee.workers.get(address);
    if (!session) throw new Refusal('forbidden', `${pageless} This site does not allow that.`);
    return await runFreely(visit, script, session);
  } catch (error) {
    const neededPage = error instanceof Refusal && /ReferenceError/.test(error.message);
    throw neededPage
      ? new Refusal('forbidden', `${pageless} ${error.message}`, { data: { switch: 'passwords' } })
      : error;
  } finally {
    worlds.evaluate(frame, 'shareletPage.stopWorker()').catch(() => {});
  }
}

function outcomeOf(reply: string): string {
  if (reply.startsWith('!')) throw new Refusal('invalid_input', `The script threw ${reply.slice(1)}`);
  return reply.slice(1);
}
