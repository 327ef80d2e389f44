import { spawnSync } from 'node:child_process';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scenarios } from '../../examples/permission-canvas/tool.ts';
import { guestOf, root, startService, tempFolder } from '../support/service.ts';
import { connectTo } from './client.ts';

// Hermes is real. The plugin is a stand-in, so these tests show the wrapping and not the plugin's own decisions.
const standIn = join(import.meta.dirname, 'canvas-stand-in');
const program = join(root, 'dist/examples/permission-canvas.js');
const argsFor = (plugin) => ['--python', join(root, '.cache/hermes/bin/python'), '--plugin', plugin];
const [note, budget, invitation, code, clipboard, look] = Object.keys(scenarios);

function standInWith(before, after) {
  const folder = tempFolder();
  cpSync(standIn, folder, { recursive: true });
  writeFileSync(join(folder, 'backend.py'), readFileSync(join(standIn, 'backend.py'), 'utf8').replace(before, after));
  return folder;
}

const service = await startService();
await service.connect('canvas', process.execPath, program, ...argsFor(standIn));
const guest = guestOf((await service.share('canvas/try_permission_canvas', { localOnly: true })).localUrl);

test.each([
  [note, { decision: 'allowed', reached_the_app: true, note: 'Grüße\n你好' }],
  [budget, { decision: 'read_only' }],
  [invitation, { decision: 'approval_required' }],
  [code, { decision: 'hidden' }],
  [clipboard, { decision: 'clipboard' }],
  [look, { decision: 'observed' }],
])('%s gives a screenshot and a receipt, in a fresh workspace', async (scenario, expected) => {
  const { result } = await guest.run({ scenario, text: 'Grüße\n你好' });
  expect(result.content[0]).toMatchObject({ type: 'image', data: expect.stringMatching(/^iVBORw0KGgo/) });
  expect(result.structuredContent).toEqual({
    scenario,
    reached_the_app: false,
    note: 'Book the marquee',
    budget: '1,250.00',
    controls_in_view: ['Note', 'Budget', 'Invitation'],
    plugin_version: '0.0.0-stand-in',
    plugin_fingerprint: expect.stringMatching(/^[0-9a-f]{64}$/),
    ...expected,
  });
});

test('another plugin gives another decision and fingerprint', async () => {
  const args = argsFor(standInWith('"blue": "read_only", ', ''));
  const { call } = await connectTo('examples/permission-canvas', { args });
  const lax = (await call('try_permission_canvas', { scenario: budget, text: '0' })).structuredContent;
  expect(lax).toMatchObject({ decision: 'allowed', reached_the_app: true, budget: '0' });
  const { result } = await guest.run({ scenario: look });
  expect(lax.plugin_fingerprint).not.toBe(result.structuredContent.plugin_fingerprint);
});

test.each([
  ['is missing', tempFolder(), 'holds no plugin.yaml'],
  ['masks too little', standInWith('x + width', 'x + 40'), 'left the hidden control in view'],
  ['lists a hidden control', standInWith(' if element not in hidden', ''), 'left the hidden control in view'],
])('it does not start when the plugin %s', (_name, plugin, cause) => {
  const { status, stderr } = spawnSync(process.execPath, [program, ...argsFor(plugin)], { encoding: 'utf8' });
  expect([status, stderr]).toEqual([1, expect.stringContaining(cause)]);
});
