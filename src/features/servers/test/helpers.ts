import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, vi } from 'vitest';
import { atFileEnd, guestOf, tempFolder } from '../../../../test/support/service.ts';

export async function settled(service, name) {
  const server = await service.owner('GET', `/servers/${encodeURIComponent(name)}?wait=20`);
  return server.state === 'starting' ? settled(service, name) : server;
}

/** Connects a mock, or a URL, and gives the outcome. A URL is on loopback, where nothing can confine it. */
export async function connect(service, name, { command, url }, settings = {}) {
  const launch = url ? { url, allow: { unconfined: true } } : { command: command[0], args: command.slice(1) };
  await service.owner('POST', '/servers', { name, ...launch, ...settings });
  return settled(service, name);
}

export async function guestFor(service, toolId, settings = {}) {
  return guestOf((await service.share(toolId, { localOnly: true, ratePerMinute: 0, ...settings })).url);
}

export async function toolsOf(service, server) {
  return (await service.owner('GET', '/tools')).filter((tool) => tool.server === server);
}

export async function heldOf(service, server) {
  return (await service.owner('GET', '/held-tools')).filter(({ id }) => id.startsWith(`${server}/`));
}

export function expectState(service, name) {
  return expect.poll(async () => (await service.owner('GET', `/servers/${name}`)).state);
}

/** The run, once it has this field. */
export async function runWith(guest, field, run) {
  if (run[field] || run.result || run.error) return run;
  return runWith(guest, field, await guest.api('GET', `/runs/${run.id}?wait=20&seen=${run.revision}`));
}

export async function answer(guest, { id, question }, colour) {
  const body = { questionId: question.id, action: 'accept', content: { colour } };
  return guest.finish(await guest.api('POST', `/runs/${id}/answer`, body));
}

/** The names of the files in the data folder that hold this text. */
export function filesHolding({ dataDir }, text) {
  return readdirSync(dataDir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && readFileSync(join(entry.parentPath, entry.name)).includes(text))
    .map(({ name }) => name);
}

export function entryOf({ command: [command, ...args] }, { more = [], ...rest } = {}) {
  return { command, args: [...args, ...more], ...rest };
}

export function configOf(content, file = join(tempFolder(), 'mcp.json')) {
  writeFileSync(file, JSON.stringify(content));
  return file;
}

export async function pick(service, file, name) {
  await service.owner('POST', '/configs/connect', { file, servers: [{ name }] });
  return settled(service, name);
}

export async function reconnect(service, name) {
  await service.owner('POST', `/servers/${name}/reconnect`, {});
  return settled(service, name);
}

/** Takes over the clock by which a service in this process measures idleness. Returns a function that moves it. */
export function idleClock() {
  vi.useFakeTimers({ toFake: ['performance', 'setInterval', 'clearInterval'], shouldAdvanceTime: true });
  atFileEnd(() => vi.useRealTimers());
  return (seconds) => void vi.advanceTimersByTime(seconds * 1000);
}
