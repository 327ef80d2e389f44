import { readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { enrolAgent } from '../../../../test/support/agent.ts';
import { guestOf, startService, tempFolder } from '../../../../test/support/service.ts';
import { connectTally } from '../../../../test/support/tally.ts';
import { startWebhook } from './webhook.ts';

const programs = tempFolder();
for (const name of ['notify-send', 'osascript']) {
  writeFileSync(join(programs, name), `#!/bin/sh\nprintf '%s\\n' "$@" >> "${programs}/shown"\n`, { mode: 0o755 });
}
const { host, posts } = await startWebhook();

/** A service of its own, whose bell is not resting. */
async function ringing(path = '/topic') {
  const service = await startService({ env: { PATH: programs + delimiter + process.env.PATH } });
  await service.cli('bell', 'webhook', `http://user:p%40ss@${host}${path}`);
  posts.length = 0;
  return service;
}
const heard = () => posts.map(({ body }) => body).join('\n');

test('a request reaches the desktop and the webhook as text, and a muted kind does not', async () => {
  const service = await ringing();
  await service.cli('bell', 'mute', 'used_up');
  await guestOf((await service.share('text/text_cleanup', { localOnly: true, runsLimit: 1 })).url).run({ text: 'a' });
  const { api } = await enrolAgent(service, '<b>$(name)');
  await api('POST', '/calls', { name: 'gate_challenge', arguments: { action: 'Private words' } });

  await expect.poll(heard).toBe('<b>$(name): Agree to an action described in words');
  expect(posts[0].headers).toMatchObject({ title: 'Sharelet', authorization: `Basic ${btoa('user:p@ss')}` });
  const shown = process.platform === 'linux' ? '&lt;b&gt;$(name)' : '<b>$(name)';
  await expect.poll(() => readFileSync(join(programs, 'shown'), 'utf8')).toContain(shown);
});

test.for([
  [
    'has no runs left',
    async (service) =>
      guestOf((await service.share('text/text_cleanup', { localOnly: true, runsLimit: 1 })).url).run({ text: 'a' }),
  ],
  ['cannot reach your links', (service) => service.share('text/text_cleanup')],
  ['held for your review', async (service) => (await connectTally(service)).reword('New words.')],
])('the bell says "%s"', async ([words, cause]) => {
  await cause(await ringing());
  await expect.poll(heard).toContain(words);
});

test('a channel that fails is reported and breaks nothing, and a muted one is not tried', async () => {
  const service = await ringing('/broken');
  expect((await service.cli('bell', 'test')).json.failures).toEqual({ webhook: 'The webhook answered 500.' });
  await service.cli('bell', 'mute', 'webhook');
  expect((await service.cli('bell', 'test')).json.rings).toBe(2);
  expect(posts).toHaveLength(1);
  expect((await service.cli('bell', 'webhook', 'http://plain.example/topic')).stderr).toContain('https');
});
