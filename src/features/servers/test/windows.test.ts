import childProcess from 'node:child_process';
import { EventEmitter } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { expect, test, vi } from 'vitest';
import { tempFolder } from '../../../../test/support/service.ts';

// A simulation: command lookup and quoting are the real ones for Windows, but no process starts.
Object.defineProperty(process, 'platform', { value: 'win32' });
const spawn = vi.spyOn(childProcess, 'spawn');
spawn.mockImplementation(() => Object.assign(new EventEmitter(), { stdin: new PassThrough() }));
vi.stubEnv('PATHEXT', '.exe;.cmd');
const { ServerProcess } = await import('../mcp/process.ts');

const bin = tempFolder();
writeFileSync(join(bin, 'npx.cmd'), '');

test('a plain npx is found as npx.cmd, and an argument with & stays whole', async () => {
  const { child, ended } = new ServerProcess({ command: 'npx', args: ['R&D notes'], env: { Path: bin } });
  const [shell, args, { env }] = spawn.mock.lastCall;
  expect([shell, env.PATH]).toEqual(['cmd.exe', bin]);
  expect(args.at(-1)).toBe(`""${join(bin, 'npx.cmd')}" "R&D notes""`);
  child.emit('exit', 1);
  expect(await ended).toContain('exited with status 1');
});

test('a command that is really missing is named', async () => {
  const { child, ended } = new ServerProcess({ command: 'uvx', args: [], env: { Path: bin } });
  child.emit('exit', 1);
  expect(await ended).toContain('"uvx" was not found');
});
