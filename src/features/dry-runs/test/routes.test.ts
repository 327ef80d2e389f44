import { existsSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { startInProcess } from '../../../../test/support/in-process.ts';
import { features } from '../../../programs/features.ts';
import { dryRunRoutes as routes } from '../contract/routes.ts';
import { projectOf } from './review/project.ts';

// Commands need the built supervisor. Here the test changes the dry run's copy by itself, so nothing need confine.
vi.mock('../confine/probe.ts', () => ({
  chooseConfinement: async () => ({ confinement: 'copy', hasOverlays: false }),
}));

const service = await startInProcess();
const { api, owner } = service;
const agent = await service.agent('Ada');

async function changedProject({ api } = service) {
  const project = projectOf({ 'notes.txt': 'before\n' });
  const { id, keptAt } = await api(routes.start, { body: { root: project.root, copy: true } });
  project.shell(`cd '${keptAt}'; echo after > notes.txt; echo '<svg/>' > logo.svg`);
  return { ...project, keptAt, params: { id }, path: `/ghost/${id}` };
}

test('the owner reads, applies, undoes and discards changes, and ends the dry run', async () => {
  const { params, read, keptAt } = await changedProject();
  const { changes, version } = await api(routes.changes, { params });
  const [logo, notes] = changes;
  expect(await api(routes.detail, { params: { ...params, change: notes.id } })).toMatchObject({
    hunks: [{ lines: ['-before', '+after'] }],
  });
  const preview = await api(routes.preview, { params: { ...params, change: logo.id, side: 'after' } });
  expect(preview).toEqual({ mimeType: 'image/svg+xml', base64: btoa('<svg/>\n') });

  await api(routes.apply, { params, body: { changes: [{ id: notes.id }] } });
  expect(read('notes.txt')).toBe('after\n');
  await expect(api(routes.discard, { params, body: { version } })).rejects.toMatchObject({ code: 'conflict' });
  expect(await api(routes.undo, { params })).toEqual({ restored: ['notes.txt'] });
  expect(read('notes.txt')).toBe('before\n');

  await expect(api(routes.off, { params })).rejects.toMatchObject({ code: 'confirmation_required' });
  await api(routes.discard, { params });
  expect(await api(routes.off, { params })).toEqual({ kept: false });
  expect([await api(routes.list), existsSync(keptAt)]).toEqual([[], false]);
});

test('what is allowed can be replaced, or changed entry by entry', async () => {
  const { path } = await changedProject();
  await owner('PUT', `${path}/allowed`, { hosts: ['https://A.invalid/', 'b.invalid'], keys: ['KEY'] });
  const change = { add: { hosts: ['c.invalid'] }, remove: { hosts: ['B.invalid'] } };
  expect((await owner('PATCH', `${path}/allowed`, change)).allowed).toEqual({
    hosts: ['a.invalid', 'c.invalid'],
    keys: ['KEY'],
  });
});

test('each route says why it refuses', async () => {
  const { path, write, root } = await changedProject();
  write('.ghost-run-test', 'npm test\n');
  await owner('POST', `${path}/off`, { keep: true });
  for (const [code, ...request] of [
    ['not_found', 'GET', '/ghost/unknown'],
    ['invalid_request', 'POST', '/ghost', { root: 'relative' }],
    ['invalid_request', 'GET', `${path}/changes/any/sideways`],
    ['invalid_request', 'POST', `${path}/undo`, { unknown: true }],
    ['confirmation_required', 'POST', `${path}/verify`],
    ['conflict', 'POST', `${path}/commands`, { command: ['true'] }],
    ['not_found', 'POST', `${path}/commands/ended`, { end: true }],
    ['forbidden', 'POST', `${path}/notes`],
  ]) {
    await expect(owner(...request), request.join(' ')).rejects.toMatchObject({ code });
  }
  expect(await owner('GET', `${path}/notes`)).toEqual({ enabled: false, notes: {} });
  await expect(agent.api('POST', '/hermes/dry-runs/profile', { root })).rejects.toThrow('no dry run that is on');
});

test("an agent's apply waits for the owner, and no other agent sees its dry run", async () => {
  const { path, read, root } = await changedProject();
  await expect(agent.api('POST', `${path}/apply`, {})).rejects.toMatchObject({ code: 'not_found' });
  const { approvalId } = await agent.api('POST', `${path}/ask`, { action: 'apply', paths: ['notes.txt'] });
  expect(read('notes.txt')).toBe('before\n');
  const [{ digest }] = await owner('GET', '/approvals');
  await owner('POST', `/approvals/${approvalId}/approve`, { digest });
  expect(read('notes.txt')).toBe('after\n');

  const { id } = await agent.api('POST', '/ghost', { root, scope: 'chat' });
  expect(await agent.api('GET', `/ghost/${id}`)).toMatchObject({ agent: { name: 'Ada' } });
  await expect((await service.agent('Bob')).api('GET', `/ghost/${id}`)).rejects.toMatchObject({ code: 'not_found' });
});

test('the feature loads at the start only if there is a dry run, which comes back as it was', async () => {
  const load = vi.spyOn(
    features.find(({ name }) => name === 'dry-runs'),
    'load',
  );
  const first = await startInProcess();
  expect(load).not.toHaveBeenCalled();
  const { path } = await changedProject(first);
  await first.owner('PUT', `${path}/allowed`, { hosts: ['a.invalid'] });
  await (await first.agent()).api('POST', `${path}/blocked`, { target: 'browser' });
  const before = await first.owner('GET', path);
  expect(before.blocked).toMatchObject([{ kind: 'tool', target: 'browser' }]);

  load.mockClear();
  const second = await first.restart();
  expect(load).toHaveBeenCalledOnce();
  expect(await second.owner('GET', path)).toEqual(before);

  await second.owner('POST', `${path}/off`, { discard: true });
  load.mockClear();
  await second.restart();
  expect(load).not.toHaveBeenCalled();
});
