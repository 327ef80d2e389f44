import { expect, test } from 'vitest';
import { startInProcess } from '../../../../test/support/in-process.ts';
import { bell } from '../contract/routes.ts';

test('its code loads at the first request, and what is muted outlasts a restart', async () => {
  const first = await startInProcess();
  const isLoaded = () => first.assembly.features.loaded().some(({ onNotice }) => onNotice);
  expect(isLoaded()).toBe(false);
  await first.api(bell.change, { body: { mute: ['sound'] } });
  expect(isLoaded()).toBe(true);
  const second = await first.restart();
  expect(await second.owner('GET', '/bell')).toMatchObject({ muted: ['sound'], webhook: null });
});
