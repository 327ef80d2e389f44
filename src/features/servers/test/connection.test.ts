import { expect, test } from 'vitest';
import { mockServer } from '../../../../test/support/mock-server.ts';
import { atFileEnd } from '../../../../test/support/service.ts';
import { openConnection } from '../mcp/open.ts';
import { ServerLog } from '../server-log.ts';

async function open({ command: [command, ...args] }, timing) {
  const lost = [];
  const connection = await openConnection({
    plan: { launch: { command, args, env: {} }, identity: {}, credentials: [], startSeconds: 60 },
    log: new ServerLog(String),
    signal: new AbortController().signal,
    onLost: (error) => lost.push(error.message),
    onListing: async () => {},
    timing,
  });
  atFileEnd(() => connection.close());
  const call = (name, input, hooks) =>
    connection.call(name, input, {
      signal: new AbortController().signal,
      maySend: () => true,
      onProgress() {},
      ...hooks,
    });
  return { call, lost };
}

test.concurrent('progress keeps a call alive past the quiet limit, but not past the run limit', async () => {
  const { call } = await open(mockServer(['progress']), { quietSeconds: 2, runSeconds: 3 });
  expect(await call('progress', {})).toEqual({
    kind: 'uncertain',
    cause: 'timed_out',
    detail: 'The tool was still working after 3 seconds.',
  });
});

test.concurrent('a frozen server times its call out and is given up', async ({ expect }) => {
  const { call, lost } = await open(mockServer(['freeze']), { quietSeconds: 0.3, runSeconds: 60 });
  expect(await call('freeze', {})).toMatchObject({
    cause: 'timed_out',
    detail: expect.stringContaining('said nothing'),
  });
  await expect.poll(() => lost).toEqual([expect.stringContaining('could not be checked')]);
});

test.concurrent('a call that may no longer be sent is not', async () => {
  const mock = mockServer();
  const { call } = await open(mock);
  expect((await call('echo', { message: 'first' }, { maySend: () => false })).kind).toBe('unsent');
  await call('echo', { message: 'second' });
  expect(mock.calls()).toEqual([{ call: 'echo', input: { message: 'second' } }]);
});

test.concurrent("a question that could be either caller's reaches neither, and later calls take turns", async () => {
  const { call } = await open(mockServer(['ask']));
  const heard = [];
  const ask = (caller) =>
    call(
      'ask',
      { message: caller },
      {
        async ask({ message }) {
          heard.push([caller, message]);
          return { action: 'decline' };
        },
      },
    );
  await Promise.all([ask('a'), ask('b')]);
  // The first call may end before the second question's wait does, which then can only be the second's.
  expect([[], [['b', 'b']]]).toContainEqual(heard.splice(0));
  await Promise.all([ask('c'), ask('d')]);
  expect(heard).toEqual([
    ['c', 'c'],
    ['d', 'd'],
  ]);
});
