import { useEffect, useMemo, useState } from 'preact/hooks';
import { type ApiClient, ownerClient } from '../../platform/contract/api-client.ts';
import { type Client, clientOver } from '../../platform/contract/client.ts';
import { Refusal } from '../../platform/contract/errors.ts';
import { addressOf, type Given, type ReplyOf, type Route } from '../../platform/contract/route.ts';
import { serviceRoutes } from '../../platform/doors/contract/routes.ts';
import { useReport } from './progress.ts';
import { session, sessionStatus } from './session.ts';

/** However busy the service is, the console asks what changed no more often than this. */
const REST_MILLISECONDS = 300;
const RETRY_MILLISECONDS = 1500;

async function getSigned(signUrl: string): Promise<void> {
  const { answerWithPasskey, signLinkClient } = await import('../../platform/passkeys/console/ceremony.ts');
  await answerWithPasskey(signLinkClient(signUrl));
}

const send: ApiClient = (...request) => ownerClient('/api', session.peek(), getSigned)(...request);

/** Asks for the owner's passkey by itself, where a request needs one. */
export const api: Client = clientOver(send);

/** Both are absent while the first answer is on its way. */
export interface Live<T> {
  data?: T;
  error?: unknown;
  reload(): void;
}

const watchers = new Set<{ route: Route; refresh(): void }>();

/** A route's reply, fetched again whenever one of its topics changes. */
export function useLive<R extends Route & { method: 'GET' }>(route: R, ...[given]: Given<R>): Live<ReplyOf<R>> {
  const path = addressOf(route, given);
  const [answer, setAnswer] = useState<{ path: string; data?: ReplyOf<R>; error?: unknown }>({ path });
  const source = useMemo(() => {
    const leaving = new AbortController();
    const refresh = oneAtATime(async () => {
      const outcome = await send<ReplyOf<R>>('GET', path, undefined, leaving.signal).then(
        (data) => ({ data }),
        (error: unknown) => ({ error }),
      );
      if (leaving.signal.aborted) return;
      setAnswer((last) => ({ path, data: last.path === path ? last.data : undefined, ...outcome }));
    });
    return { route, refresh, leaving };
  }, [path, route]);

  useEffect(() => {
    watchers.add(source);
    source.refresh();
    return () => {
      watchers.delete(source);
      source.leaving.abort();
    };
  }, [source]);

  const { data, error } = answer.path === path ? answer : {};
  useReport(data !== undefined ? 'ready' : error !== undefined ? 'failed' : 'loading');
  return { data, error, reload: source.refresh };
}

/** Calls `refresh` whenever one of the route's topics changes, for an answer that `useLive` cannot fetch. */
export function useChanges(route: Route, refresh: () => void): void {
  useEffect(() => {
    const watcher = { route, refresh };
    watchers.add(watcher);
    return () => watchers.delete(watcher);
  }, [route, refresh]);
}

/** Calls made while the job runs become a single further run. */
function oneAtATime(job: () => Promise<void>): () => void {
  let running = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    while (wanted) {
      wanted = false;
      await job();
    }
    running = false;
  };
}

/** Holds the console's one request for changes, until the signal aborts or the session is refused. */
export async function followChanges(signal: AbortSignal, refusedAs: 'signed-out' | 'ticket-spent'): Promise<void> {
  let version = -1;
  let failures = 0;
  while (!signal.aborted) {
    try {
      const report = await api(serviceRoutes.changes, { query: { since: version }, signal });
      for (const { route, refresh } of watchers) {
        if (version < 0 || route.topics?.some((topic) => report.topics.includes(topic) || topic === '*')) refresh();
      }
      version = report.version;
      failures = 0;
      sessionStatus.value = 'inside';
      await pause(REST_MILLISECONDS);
    } catch (error) {
      if (signal.aborted) return;
      if (error instanceof Refusal && error.code === 'unauthorized') {
        sessionStatus.value = sessionStatus.peek() === 'inside' ? 'signed-out' : refusedAs;
        return;
      }
      // A browser drops its connections when the network changes, so one failure proves nothing.
      if (++failures > 1) sessionStatus.value = 'stopped';
      version = -1;
      await pause(failures > 1 ? RETRY_MILLISECONDS : REST_MILLISECONDS);
    }
  }
}

function pause(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}
