import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { imagesPack } from '../../packs/images/pack.ts';
import { pdfPack } from '../../packs/pdf/pack.ts';
import { textPack } from '../../packs/text/pack.ts';
import { root } from '../support/service.ts';
import { connectTo } from './client.ts';

describe.each([textPack, pdfPack, imagesPack])('the $name pack', ({ name, tools }) => {
  test.each(['legacy', 'auto'])('lists exactly its definitions to a client in %s mode', async (mode) => {
    const { client } = await connectTo(`packs/${name}`, { options: { versionNegotiation: { mode } } });
    expect((await client.listTools()).tools).toEqual(tools);
  });

  test('exits when its input closes', () => {
    expect(spawnSync(process.execPath, [join(root, `dist/packs/${name}.js`)], { timeout: 30_000 }).status).toBe(0);
  });
});

test('fills in defaults, and refuses bad input and unknown tools', async () => {
  const { call } = await connectTo('packs/text');
  expect((await call('text_cleanup', { text: ' a  b\n\nc' })).structuredContent).toEqual({
    text: 'a b\nc',
    characters: 5,
    lines: 2,
  });
  expect((await call('reading_time', { text: 'word '.repeat(600) })).structuredContent).toEqual({
    units: 600,
    seconds: 120,
  });
  expect(await call('reading_time', { text: 'a', speed: 0 })).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining('speed') }],
  });
  await expect(call('constructor', {})).rejects.toThrow('no tool named');
});
