import Database from 'better-sqlite3';
import type { Browser } from 'playwright-core';
import { linkLimits } from '../src/features/links/contract/limits.ts';
import { desktop } from '../test/support/browser.ts';
import { startService } from '../test/support/service.ts';
import { checkedCall } from './support/load.ts';
import { type Benchmark, interleave, median, milliseconds, WITHIN_A_FIFTH } from './support/measure.ts';
import { startBrowser, timeUntilShown } from './support/pages.ts';
import { echoServer, echoThrough, unhindered } from './support/sharelet.ts';

const BASE = { links: 1000, runs: 100_000, tools: 200 };
const LINKS_IN_USE = 20;

export default (async ({ quick }) => {
  const scale = quick ? 0.1 : 1;
  const browser = await startBrowser();
  const [small, large] = await Promise.all([grownService(scale, browser), grownService(scale * 10, browser)]);
  const figures = [];
  for (const name of Object.keys(small)) {
    const times = await interleave(quick ? 1 : 7, { ours: large[name], peer: small[name] });
    figures.push({ name: `${name} at ten times the size`, ...times, unit: 'ms', target: WITHIN_A_FIFTH });
  }
  return figures;
}) satisfies Benchmark;

/** Starts a service with a past, and returns what can be timed on it. */
async function grownService(scale: number, browser: Browser): Promise<Record<string, () => Promise<number>>> {
  const young = await startService();
  await young.connect('echo', ...echoServer, String(BASE.tools * scale));
  const ids = await addLinks(young, BASE.links * scale);
  await young.stop();
  addPastRuns(young.paths.database, BASE.runs * scale);

  const service = await young.restart();
  await service.owner('PUT', '/ceilings/execution', { limit: 1e9 });
  const inUse = ids.filter((_id, index) => index % (ids.length / LINKS_IN_USE) === 0);
  const links = await Promise.all(inUse.map((id) => service.owner('GET', `/links/${id}`)));
  const echoes = links.map(({ url }) => echoThrough(url));

  const context = await browser.newContext(desktop);
  async function load(url: string): Promise<number> {
    const page = await context.newPage();
    const time = await timeUntilShown(page, url, ['main .rows > li']);
    await page.close();
    return time;
  }
  await load(await service.entryAddress());

  return {
    async 'Run latency'() {
      const times = [];
      for (let run = 0; run < 200; run++) times.push(await milliseconds(() => checkedCall(echoes[run % LINKS_IN_USE])));
      return median(times);
    },
    'Console, tools page': () => load(`${service.origins.console}/#/tools`),
    'Console, links page': () => load(`${service.origins.console}/#/links`),
  };
}

/** Spread over many tools. Returns their ids. */
async function addLinks(service: Awaited<ReturnType<typeof startService>>, count: number): Promise<string[]> {
  const holders = Array.from({ length: linkLimits.namedLinksAtOnce / 4 }, (_, index) => `Guest ${index}`);
  const ids = [];
  for (let tool = 2; ids.length < count; tool++) {
    const request = { ...unhindered, runsLimit: 10_000, toolId: `echo/echo_${tool}`, localOnly: true, holders };
    ids.push(...(await service.owner('POST', '/links/named', request)).map(({ id }) => id));
  }
  return ids;
}

/** A day of finished runs with their results, dealt evenly to the links. Running them would take minutes. */
function addPastRuns(file: string, count: number): void {
  const db = new Database(file);
  db.exec(`
    PRAGMA cache_size = -400000;
    BEGIN;
    INSERT INTO runs (id, link, number, input_fingerprint, state, created_at, started_at, ended_at)
      WITH RECURSIVE past (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM past WHERE n + 1 < ${count})
      SELECT hex(randomblob(11)), n % total + 1, n / total + 1, hex(randomblob(11)), 'succeeded', at, at, at
      FROM (SELECT n, (unixepoch() - 86400) * 1000 + n * 86400000 / ${count} AS at FROM past),
        (SELECT count(*) AS total FROM links);
    INSERT INTO results (run, link, awaits_guest, bytes, guest_json)
      SELECT seq, link, 0, length(reply), reply
      FROM runs, (SELECT '{"result":{"content":[{"type":"text","text":"An earlier result"}]}}' AS reply);
    INSERT INTO usage (link, hour, succeeded, other, last_ended_at)
      SELECT link, ended_at - ended_at % 3600000, count(*), 0, max(ended_at) FROM runs GROUP BY 1, 2;
    UPDATE links SET (runs_used, runs_admitted) = (SELECT count(*), count(*) FROM runs WHERE link = links.seq);
    UPDATE totals SET amount = ${count} WHERE name = 'execution';
    UPDATE totals SET amount = (SELECT sum(bytes) FROM results) WHERE name = 'result_bytes';
    COMMIT;`);
  db.close();
}
