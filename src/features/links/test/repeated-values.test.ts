import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { root, startService, tempFolder } from '../../../../test/support/service.ts';
import { answer, connect, filesHolding, guestFor, runWith } from '../../servers/test/helpers.ts';
import { fileGuestOf } from './inputs/file-guest.ts';

const service = await startService();
await Promise.all([
  connect(service, 'node', { command: [process.execPath, join(import.meta.dirname, 'repeating-server.mjs')] }),
  connect(service, 'python', {
    command: [join(root, '.cache/python/bin/python'), join(import.meta.dirname, 'quoting_server.py')],
  }),
]);
const fixing = (values) => ({
  inputs: Object.fromEntries(
    Object.entries(values).map(([name, value]) => [`/${name}`, { access: { kind: 'fixed', value } }]),
  ),
});
const secrets = { api_key: 'k9/Zq+41 x7"Lm2', db_path: join(tempFolder(), 'my shop.db') };
const lastError = async () => (await service.owner('GET', '/runs?limit=1'))[0].errorDetail;

describe('a tool that repeats its arguments', () => {
  test('shows no fixed credential or path, and every harmless value', async () => {
    const harmless = { currency: 'EUR', count: 5, project_key: 'SHOP-1234' };
    const fixed = {
      ...secrets,
      ...harmless,
      password: 'hunter2',
      place: join(tempFolder(), 'notes'),
      endpoint: 'https://me:open-sesame@shop.invalid/v1?token=t0k3n-t0k3n&page=2',
      headers: { Authorization: 'Bearer b3ar3r-b3ar3r', Accept: 'application/json' },
    };
    const { result } = await (await guestFor(service, 'node/repeat', fixing(fixed))).run({ note: '5 EUR' });
    const shown = {
      ...harmless,
      api_key: '•••',
      db_path: '•••',
      password: '•••',
      place: '•••',
      endpoint: 'https://me:•••@shop.invalid/v1?token=•••&page=2',
      headers: { Authorization: 'Bearer •••', Accept: 'application/json' },
      note: '5 EUR',
    };
    expect([result.structuredContent, JSON.parse(result.content[0].text)]).toEqual([shown, shown]);
  });

  test('shows none in another encoding or in a file, and leaves look-alikes', async () => {
    const guest = await guestFor(service, 'node/encode', fixing({ ...secrets, folder: '/reports' }));
    expect((await guest.run({})).result.content.map(({ text }) => text)).toEqual([
      expect.stringMatching(/^api_key=•••&db_path=••• Basic \w{0,4}•••=* •••\/a\.txt$/),
      'See https://shop.invalid/reports and /reports-old',
      'A file is left out, since it holds a secret.',
    ]);
  });

  test('shows none in a refusal, in progress or in a question', async () => {
    const { error } = await (await guestFor(service, 'node/refuse', fixing(secrets))).run({});
    expect(error).toEqual({ code: 'tool_refused', message: '••• has no credit', reason: '•••' });
    const guest = await guestFor(service, 'node/ask', fixing(secrets));
    const asking = await runWith(guest, 'question', await guest.start({}));
    expect(asking).toMatchObject({
      progress: { message: 'Opening •••' },
      question: { message: 'Use •••?', schema: { properties: { colour: { description: 'For •••' } } } },
    });
    await answer(guest, asking, 'red');
  });
});

describe("a stored error holds none of the guest's values", () => {
  const note = 'Zelda Müller-Lüdenscheid\nis at the "Kakariko" clinic & owes 4821 to 田中さん in Hyrule';

  test.each([
    [
      'python',
      'pydantic',
      "unable to parse string as an integer [type=int_parsing, input_value='[input]', input_type=str]",
    ],
    ['python', 'model', "count\n  Field required [type=missing, input_value={'note': '[input]'}, input_type=dict]"],
    ['python', 'int', "invalid literal for int() with base 10: '[input]'"],
    ['python', 'word', "could not convert string to float: '[input]'"],
    ['python', 'dumps', 'The shop answered 503 for {"note": "\\"[input]\\""}'],
    ['python', 'ascii', "The shop answered 503 for '[input]'"],
    ['python', 'bytes', "The shop answered 503 for b'[input]'"],
    ['python', 'query', 'The shop answered 503 for note=[input]'],
    ['python', 'upper', 'The shop answered 503 for [input]'],
    ['node', 'parse', '"[input]"... is not valid JSON'],
    ['node', 'read', "no such file or directory, open '/no-such-folder/[input]'"],
    ['node', 'pattern', 'Invalid regular expression: /([input]/: Unterminated group'],
    ['node', 'address', 'The shop answered 503 for /find?q=[input]'],
  ])('%s, %s', async (server, how, stored) => {
    await (await guestFor(service, `${server}/fail`, fixing({ how }))).run({ note });
    expect(await lastError()).toContain(stored);
    expect(await lastError()).not.toMatch(/zelda|ller|scheid|kakar|4821|田|hyrule/i);
    expect(filesHolding(service, 'Zelda')).toEqual([]);
  });

  test("nor an upload's name", async () => {
    const inputs = { '/file_path': { access: { kind: 'upload' } } };
    const guest = fileGuestOf((await service.share('python/load', { localOnly: true, inputs })).url);
    await guest.run({ file_path: await guest.upload('/file_path', 'Ganon divorce (2).xlsx', 'a,b') });
    expect(await lastError()).toMatch(/No worksheet in PosixPath\('\/.*\/\[input\]'\)$/);
    expect(await lastError()).not.toMatch(/Ganon|divorce/);
  });

  test("nor an answer to the tool's question", async () => {
    const guest = await guestFor(service, 'node/ask');
    await answer(guest, await runWith(guest, 'question', await guest.start({})), 'Midna teal');
    expect(await lastError()).toBe('No paint is called [input]');
  });
});
