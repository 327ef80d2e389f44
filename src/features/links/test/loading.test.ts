import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startInProcess } from '../../../../test/support/in-process.ts';
import { connectTally } from '../../../../test/support/tally.ts';
import links from '../feature.ts';
import { sharing } from './sharing.ts';

const isLoaded = ({ assembly }) => assembly.features.toolGroups().some(({ group }) => group === links.toolGroup);

test('links load at their first use, and from then on with the service', async () => {
  const first = sharing(await startInProcess());
  await connectTally(first);
  expect(isLoaded(first)).toBe(false);
  // A server can be given this folder before there is any link.
  expect(existsSync(first.paths.runs)).toBe(true);
  const { url } = await first.share('tally/echo');
  expect(isLoaded(first)).toBe(true);

  const second = sharing(await first.restart());
  expect(isLoaded(second)).toBe(true);
  expect((await second.owner('GET', '/overview')).loans).toContainEqual(
    expect.objectContaining({ kind: 'link', count: 1 }),
  );
  expect((await second.owner('GET', '/reach')).state).not.toBe('idle');
  expect((await second.guestOf(url).run({ text: 'still here' })).state).toBe('succeeded');
});

test('an agent is offered the tools for sharing before there is any link', async () => {
  const agent = await (await startInProcess()).agent();
  expect(await agent.use('sharelet_list_shares')).toEqual({ shares: [], drafts: [] });
});

test("a ceiling's flag is saved even if no link is made", async () => {
  const first = await startInProcess({ options: { generationLimit: 3 } });
  await first.stop();
  const second = await startInProcess({ dataDir: first.dataDir });
  expect((await second.owner('GET', '/ceilings')).generation.limit).toBe(3);
});

test('the owner hears of a held tool even while links are not loaded', async () => {
  const service = sharing(await startInProcess());
  const heard = [];
  service.assembly.core.notices.on('notice', ({ kind }) => heard.push(kind));
  (await connectTally(service)).reword('Does something else.');
  await expect.poll(() => heard).toEqual(['held']);
  expect(isLoaded(service)).toBe(false);
});
