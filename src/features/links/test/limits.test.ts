import { readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { describe, expect, test } from 'vitest';
import { mockServer, mockTool, returnedBy } from '../../../../test/support/mock-server.ts';
import { startService, tempFolder } from '../../../../test/support/service.ts';
import { codeOf } from '../../../../test/support/tally.ts';
import { limits } from '../../../platform/contract/limits.ts';
import { serverLimits } from '../../servers/contract/servers.ts';
import { connect, toolsOf } from '../../servers/test/helpers.ts';
import { fileLimits, inputLimits, linkLimits } from '../contract/limits.ts';
import { fileGuestOf, fileServer } from './inputs/file-guest.ts';

const MiB = 2 ** 20;
const text = { type: 'string' };
const taking = (name, properties) => mockTool(name, { inputSchema: { type: 'object', properties } });

// Past this cap the service dies, and every later test with it.
const service = await startService({ env: { NODE_OPTIONS: '--max-old-space-size=256' } });
const mock = mockServer([
  'echo',
  'huge',
  'print',
  taking('hang', { note: text, rows: { type: 'array', items: { type: 'object', properties: { a: text } } } }),
  taking('files', {
    paths: { type: 'array', items: text },
    pictures: { type: 'array', items: { ...text, contentEncoding: 'base64' } },
  }),
]);
await Promise.all([connect(service, 'mock', mock), service.connect('disk', ...fileServer)]);

const share = (toolId, settings) =>
  service.share(toolId, { localOnly: true, ratePerMinute: 0, runsLimit: 1000, ceiling: 'keep', ...settings });
const guestFor = async (toolId, settings) => fileGuestOf((await share(toolId, settings)).url);
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const ruled = (pointer, access) => ({ inputs: { [pointer]: { access } } });

test('the nesting of an input', async () => {
  const guest = await guestFor('mock/echo', ruled('/message', { kind: 'open' }));
  const nested = (levels) => ({ message: JSON.parse('['.repeat(levels - 1) + ']'.repeat(levels - 1)) });
  expect(returnedBy(await guest.run(nested(linkLimits.inputDepth)))).toEqual(nested(linkLimits.inputDepth));
  await expect(guest.run(nested(linkLimits.inputDepth + 1))).rejects.toThrow(`${linkLimits.inputDepth} levels`);
});

test('the size of a result', async () => {
  const guest = await guestFor('mock/huge');
  expect(returnedBy(await guest.run({ bytes: limits.resultBytes - 200 }))).toHaveLength(limits.resultBytes - 200);
  expect((await guest.run({ bytes: limits.resultBytes })).error.code).toBe('result_too_large');
});

describe("a link's queue", () => {
  /** How many of these runs wait behind one that never ends. The rest must be told that the link is busy. */
  async function queued(count, input, atOnce = count) {
    const link = await share('mock/hang', { parallel: 1 });
    const guest = fileGuestOf(link.url);
    await guest.start({});
    const inTurn = pLimit(atOnce);
    const codes = await Promise.all(times(count, () => inTurn(() => codeOf(guest.start(input)))));
    await service.owner('POST', `/links/${link.id}/close`);
    expect(codes.filter((code) => code !== 'accepted' && code !== 'busy')).toEqual([]);
    return codes.filter((code) => code === 'accepted').length;
  }

  test('in runs', async () => {
    expect(await queued(linkLimits.queuedPerLink + 1, {})).toBe(linkLimits.queuedPerLink);
  });

  test('in bytes', async () => {
    // A few at a time, since bodies that arrive together have a limit of their own.
    expect(await queued(9, { note: 'x'.repeat(linkLimits.queuedBytesPerLink / 8 - 500) }, 3)).toBe(8);
  });

  test('in memory, of which small objects take far more than their JSON', async () => {
    const rows = times(linkLimits.inputHolders - 2, () => ({}));
    expect(await queued(8, { rows })).toBe(1);
    await expect((await guestFor('mock/hang')).start({ rows: [...rows, {}] })).rejects.toThrow('objects and lists');
  });
});

describe('files', () => {
  test('uploads that wait on one link, and those of one run', async () => {
    const guest = await guestFor('mock/files', ruled('/paths', { kind: 'upload' }));
    const paths = [];
    while (paths.length < fileLimits.uploadsPerLink) paths.push(await guest.upload('/paths/*', 'a.txt', 'a'));
    await expect(guest.upload('/paths/*', 'a.txt', 'a')).rejects.toThrow('no room');
    await expect(guest.run({ paths: [...paths, paths[0]] })).rejects.toThrow(`${inputLimits.pathsPerRun}`);
    expect(returnedBy(await guest.run({ paths })).paths).toHaveLength(inputLimits.pathsPerRun);
  });

  test('uploads that are sent as base64', async () => {
    const guest = await guestFor('mock/files');
    const upload = (bytes) => guest.upload('/pictures/*', 'a.png', Buffer.alloc(bytes));
    expect(await codeOf(upload(inputLimits.inlineFileBytes + 1))).toBe('too_large');
    const id = await upload(inputLimits.inlineFileBytes);
    await expect(guest.run({ pictures: times(5, () => id) })).rejects.toMatchObject({
      details: { fields: [{ keyword: 'maxBytes' }] },
    });
    const [picture] = returnedBy(await guest.run({ pictures: [id] })).pictures;
    expect(Buffer.byteLength(picture, 'base64')).toBe(inputLimits.inlineFileBytes);
  });

  test('the most that an owner can allow for one upload', async () => {
    const allow = (maxBytes) => share('disk/checksum', ruled('/path', { kind: 'upload', maxBytes }));
    await allow(inputLimits.largestFileBytes);
    await expect(allow(inputLimits.largestFileBytes + 1)).rejects.toThrow('maxBytes');
  });

  test('the downloads of one run', async () => {
    const guest = await guestFor('disk/fill', ruled('/output_dir', { kind: 'download', fileName: 'out' }));
    const fill = (count, bytes) => guest.run({ plan: JSON.stringify({ count, bytes }) });
    expect((await fill(fileLimits.downloadsPerRun, 1)).result.content).toHaveLength(fileLimits.downloadsPerRun);
    expect((await fill(fileLimits.downloadsPerRun + 1, 1)).state).toBe('failed');
    expect((await fill(1, fileLimits.downloadBytesPerLink + 1)).state).toBe('failed');
  });
});

describe('servers', () => {
  test('the tools of one server', async () => {
    const listing = (count) => mockServer(times(count, (index) => taking(`tool${index}`, {})));
    expect(await connect(service, 'most', listing(serverLimits.tools))).toMatchObject({ tools: serverLimits.tools });
    expect(await toolsOf(service, 'most')).toHaveLength(serverLimits.tools);
    await service.owner('DELETE', '/servers/most');
    expect((await connect(service, 'more', listing(serverLimits.tools + 1))).problem).toContain('more than 10000');
  });

  test('the log', async () => {
    const line = times(serverLimits.logLines, () => 'x'.repeat(serverLimits.logLineLength + 1)).join('\n');
    await (await guestFor('mock/print')).run({ line });
    const lines = () => service.owner('GET', '/servers/mock/log');
    await expect.poll(lines).toHaveLength(serverLimits.logLines);
    expect((await lines()).at(-1).text).toBe(`${'x'.repeat(serverLimits.logLineLength)}…`);
  });

  test('the time to start', async () => {
    await expect(connect(service, 'late', mock, { startSeconds: serverLimits.maxStartSeconds + 1 })).rejects.toThrow(
      '3600',
    );
  });

  test('a config file', async () => {
    const file = join(tempFolder(), 'mcp.json');
    const history = times(200_000, (index) => ({ display: `${index} ${'x'.repeat(140)}` }));
    const config = JSON.stringify({ history, mcpServers: { shop: { command: 'shop' } } });
    writeFileSync(file, config.padEnd(serverLimits.configBytes));
    expect((await service.owner('POST', '/configs/read', { file })).servers).toMatchObject([{ name: 'shop' }]);
    truncateSync(file, serverLimits.configBytes + 1);
    await expect(service.owner('POST', '/configs/read', { file })).rejects.toThrow('32 MiB');
  });
});

test('memory outside the heap stayed bounded too', () => {
  const [, peakKiB] = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${service.pid}/status`, 'utf8'));
  expect(peakKiB * 1024).toBeLessThan(768 * MiB);
});
