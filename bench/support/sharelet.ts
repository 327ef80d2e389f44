import { join } from 'node:path';
import { linkLimits } from '../../src/features/links/contract/limits.ts';
import { hasEnded } from '../../src/features/links/contract/runs.ts';
import { guestOf, root, startService } from '../../test/support/service.ts';
import { type Echo, poster } from './load.ts';

export const echoServer = [process.execPath, join(root, 'bench/support/echo-server.js')];

/** Link settings under which no limit slows a benchmark. Every check still runs. */
export const unhindered = {
  runsLimit: linkLimits.runs,
  ratePerMinute: 0,
  parallel: linkLimits.parallel,
  ceiling: 'raise',
};

/** The built service with a link to the echo tool. */
export async function startSharelet({ args = [], env = {}, localOnly = true } = {}) {
  const service = await startService({ args, env });
  await service.connect('echo', ...echoServer);
  const link = await service.share('echo/echo', { ...unhindered, localOnly });
  return { service, link, echo: echoThrough(link.localUrl) };
}

/** Makes a run by the guest API of the link at `url`, and waits for its end. */
export function runsThrough(url: string) {
  const guest = guestOf(url);
  const post = poster(`${guest.base}/runs`, { authorization: `Bearer ${guest.token}` });
  return async (input: object, requestId: string) => {
    const run = JSON.parse(await post({ input, requestId }));
    return run.state && !hasEnded(run.state) ? guest.finish(run) : run;
  };
}

/** Calls the echo tool of the link at `url`. */
export function echoThrough(url: string): Echo {
  const runOf = runsThrough(url);
  return async (text) => {
    const run = await runOf({ text }, text.slice(0, 36));
    return run.result?.content[0].text ?? JSON.stringify(run);
  };
}

/** Shares a bundled tool that leaves a tidy text as it is, and so serves as an echo. */
export async function shareTextCleanup(service: Awaited<ReturnType<typeof startService>>): Promise<Echo> {
  const { url } = await service.owner('POST', '/links', { toolId: 'text/text_cleanup', localOnly: true });
  return async (text) => {
    const run = await guestOf(url).run({ text });
    return run.result?.structuredContent.text ?? JSON.stringify(run);
  };
}
