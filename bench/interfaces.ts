import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { promisify } from 'node:util';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { installSystemPackages } from '../scripts/setup/system.js';
import { desktop } from '../test/support/browser.ts';
import { atFileEnd, guestOf } from '../test/support/service.ts';
import type { Echo } from './support/load.ts';
import { type Benchmark, interleave, milliseconds } from './support/measure.ts';
import { startBrowser } from './support/pages.ts';
import { startSharelet } from './support/sharelet.ts';

const SIZES = { '100 bytes': 100, '1 MB': 1_000_000 };

/** Runs the echo tool on a text, and returns how long that took. */
type TimedRun = (text: string) => Promise<number>;

export default (async ({ quick }) => {
  const { link, service } = await startSharelet();
  const guest = guestOf(link.localUrl);
  const ways: Record<string, TimedRun> = {
    'the page': await throughPage(link.localUrl),
    HTTP: timed(async (text) => (await guest.run({ text })).result?.content[0].text),
    'the command line': timed(throughCurl(guest)),
    MCP: timed(await throughMcp(guest)),
  };
  const turns = Object.entries(ways).flatMap(([way, run]) =>
    Object.entries(SIZES).map(([size, length]) => [`One run through ${way}, ${size}`, () => run(textOf(length))]),
  );
  const times = await interleave(quick ? 1 : 7, {
    ...Object.fromEntries(turns),
    'One "sharelet share" command': () =>
      milliseconds(async () => {
        const { code, stderr } = await service.cli('share', 'echo/echo', '--local');
        if (code !== 0) throw new Error(stderr);
      }),
  });
  return Object.entries(times).map(([name, ours]) => ({ name, ours, unit: 'ms' }));
}) satisfies Benchmark;

function textOf(length: number): string {
  return `${randomUUID()} `.padEnd(length - 1, 'A few plain words. ').concat('.');
}

function timed(echo: Echo): TimedRun {
  return (text) =>
    milliseconds(async () => {
      if ((await echo(text)) !== text) throw new Error('The text came back changed.');
    });
}

/** From the press of the button to the frame that shows the result, by the page's own clock. */
async function throughPage(url: string): Promise<TimedRun> {
  const page = await (await startBrowser()).newPage(desktop);
  await page.goto(url);
  return async (text) => {
    await page.locator('form').getByRole('textbox').fill(text);
    return page.locator('form button[type=submit]').evaluate(
      async (button: HTMLElement, opening) => {
        await new Promise(requestAnimationFrame);
        const began = performance.now();
        button.click();
        while (!document.querySelector('.result')?.textContent.includes(opening)) {
          if (performance.now() - began > 30_000) throw new Error('The page showed no result.');
          await new Promise(requestAnimationFrame);
        }
        return performance.now() - began;
      },
      text.slice(0, 36),
    );
  };
}

function throughCurl({ base, token, finish }: ReturnType<typeof guestOf>): Echo {
  installSystemPackages(['curl']);
  const args = ['--silent', '--noproxy', '*', '--oauth2-bearer', token, '--json', '@-', `${base}/runs`];
  return async (text) => {
    const curl = promisify(execFile)('curl', args, { maxBuffer: 1e7 });
    curl.child.stdin.end(JSON.stringify({ input: { text }, requestId: randomUUID() }));
    return (await finish(JSON.parse((await curl).stdout))).result?.content[0].text;
  };
}

async function throughMcp({ base, token }: ReturnType<typeof guestOf>): Promise<Echo> {
  const client = new Client({ name: 'bench', version: '1' });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(`${base}/mcp`), { requestInit }));
  atFileEnd(() => client.close());
  return async (text) => (await client.callTool({ name: 'run', arguments: { text } })).content[0].text;
}
