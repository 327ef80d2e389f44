import type { Protocol } from 'devtools-protocol';
import { Refusal } from '../../protocol/errors.ts';
import { tabLimits } from '../../protocol/tabs.ts';
import type { CommandsNamed, Gate } from '../gate.ts';
import { PageChanged, type SessionId } from '../tab/debuggee.ts';
import type { Frame } from '../tab/frames.ts';
import type { Visit } from '../visit.ts';
import { hasMark, setMark } from './marks.ts';

const timeout = (tabLimits.commandSeconds - 5) * 1000;

/** Turns a result into text inside the page, where its getters are still under the guard. */
const SHOW = `(value) => typeof value === 'string' ? value
  : value === undefined || typeof value === 'function' || typeof value === 'bigint' || value instanceof Error ? String(value)
  : JSON.stringify(value, (_key, part) => part?.nodeType ? part.nodeName : part instanceof Map || part instanceof Set ? [...part] : part)`;

/**
 * No filter can stop a script that runs freely in a page from sending or from filling a password field. So it runs
 * freely only where both are allowed. Otherwise V8 lets it read the page and change nothing, and with `scriptWrites`
 * one that does more runs in a worker, which has the site's cookies and no page.
 */
export function scriptCommands(gate: Gate): CommandsNamed<'script'> {
  async function run(visit: Visit, frame: Frame, source: string): Promise<string> {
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
      await policy.fence(visit.tab.id, frame.url);
      await setMark('script', frame.url);
      await refuseNearSecret();
      return runFreely(visit, source, frame.session, frame.context?.uniqueId);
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
    const value = await runReadOnly(visit, frame, source);
    if (value !== undefined) return value;
    if (mayWrite) return policy.fence(visit.tab.id, frame.url).then(() => runInWorker(visit, frame, source));
    throw new Refusal(
      'forbidden',
      'Without the "scriptWrites" switch a script may only read, and this one was stopped before it did anything. await, fetch, console.log, outerHTML and new URL count as more than reading.',
      { data: { switch: 'scriptWrites' } },
    );
  }

  return {
    script: gate.visit(['js'], async (visit, { source }) => {
      const { frame } = await visit.aim(async () => ({ frame: await visit.top() }));
      if (!frame.context) throw new PageChanged();
      let value = '';
      await visit.perform(async () => {
        value = await run(visit, frame, source);
      });
      return { value, notes: visit.notes };
    }),
  };
}

/** Nothing if the script tried to change something. */
async function runReadOnly({ tab }: Visit, { context }: Frame, source: string): Promise<string | undefined> {
  const { result, exceptionDetails } = await tab.debuggee.send('Runtime.evaluate', {
    expression: `try { '=' + (${SHOW})((() => eval(${JSON.stringify(source)}))()) } catch (error) { try { '!' + error } catch { '!' } }`,
    uniqueContextId: context?.uniqueId,
    throwOnSideEffect: true,
    timeout,
  });
  if (exceptionDetails || (/^!SyntaxError/.test(result.value) && /\bawait\b/.test(source))) return undefined;
  if (result.value.startsWith('!')) throw threw(result.value.slice(1));
  return result.value.slice(1);
}

async function runFreely(
  { tab: { debuggee } }: Visit,
  source: string,
  session: SessionId,
  uniqueContextId?: string,
): Promise<string> {
  const objectGroup = 'script';
  const passed = ({ result, exceptionDetails }: Protocol.Runtime.EvaluateResponse): Protocol.Runtime.RemoteObject => {
    if (exceptionDetails) throw threw(result.description ?? String(result.value));
    return result;
  };
  try {
    const request = { expression: source, uniqueContextId, objectGroup, replMode: true, awaitPromise: true, timeout };
    const { objectId, value, description } = passed(await debuggee.send('Runtime.evaluate', request, session));
    if (!objectId) return description ?? String(value);
    const functionDeclaration = `async function () { return (${SHOW})(await this) }`;
    return passed(
      await debuggee.send('Runtime.callFunctionOn', { objectId, functionDeclaration, awaitPromise: true }, session),
    ).value;
  } finally {
    debuggee.sendRegardless('Runtime.releaseObjectGroup', { objectGroup }, session).catch(() => {});
  }
}

async function runInWorker(visit: Visit, frame: Frame, source: string): Promise<string> {
  const { debuggee, worlds } = visit.tab;
  const pageless =
    'Without the "passwords" switch, a script that does more than read runs apart from the page: it has fetch, and no document.';
  try {
    const address = (await worlds.evaluate(frame, 'shareletPage.startWorker()')) as string;
    await debuggee.until(1, () => debuggee.workers.has(address));
    const session = debuggee.workers.get(address);
    if (!session) throw new Refusal('forbidden', `${pageless} This site does not allow that.`);
    return await runFreely(visit, source, session);
  } catch (error) {
    const neededPage = error instanceof Refusal && /ReferenceError/.test(error.message);
    throw neededPage
      ? new Refusal('forbidden', `${pageless} ${error.message}`, { data: { switch: 'passwords' } })
      : error;
  } finally {
    worlds.evaluate(frame, 'shareletPage.stopWorker()').catch(() => {});
  }
}

function threw(error: string): Refusal {
  return new Refusal('invalid_input', `The script threw ${error}`);
}
