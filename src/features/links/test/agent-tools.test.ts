import { expect, test } from 'vitest';
import { approve, connectAgent, enrolAgent } from '../../../../test/support/agent.ts';
import { atFileEnd, guestOf, runCli, startService, tempFolder } from '../../../../test/support/service.ts';
import { codeOf, connectTally } from '../../../../test/support/tally.ts';

let service = await startService();
const tally = await connectTally(service);
const agent = await connectAgent(service);

async function ask(changes = {}, asker = agent) {
  const { draft } = await asker.call('sharelet_create_share', { tool_id: 'tally/echo', title: 'Shout', ...changes });
  return service.owner('GET', `/approvals/${draft.id}`);
}

async function draftOf({ id }) {
  return (await agent.call('sharelet_list_shares')).drafts.find((draft) => draft.id === id);
}

test('the agent asks, the owner narrows and approves, and only then is there a link', async () => {
  expect(await agent.toolNames()).toEqual(
    expect.arrayContaining(['sharelet_list_tools', 'sharelet_connection_status']),
  );
  const input = {
    tool_id: 'tally/note',
    title: 'Round',
    fixed_args: { count: 3 },
    public: true,
    reason: 'A demo\u202e',
  };
  const reply = await agent.call('sharelet_create_share', input);
  expect(reply.draft.status).toBe('pending');
  expect(JSON.stringify(reply)).not.toContain('http');
  expect(await service.owner('GET', '/links')).toEqual([]);
  expect((await agent.call('sharelet_connection_status')).connection.state).toBe('idle');

  const { stdout } = await runCli(['approvals', '--data-dir', service.dataDir]);
  expect(stdout).toMatch(/^Share tally\/note by a public link\n/);
  expect(stdout).toContain('unverified words: "A demo<U+202E>"');
  const words = ['approvals', 'approve', reply.draft.id, '--narrow', 'runs=2', '--narrow', 'public=false'];
  expect((await service.cli(...words)).code).toBe(1);
  const beforeApproval = Date.now();
  expect((await service.cli(...words, '--yes')).json.state).toBe('approved');

  const [share] = (await agent.call('sharelet_list_shares')).shares;
  expect(share).toMatchObject({ title: 'Round', max_calls: 2, public_enabled: false });
  expect(Date.parse(share.expires_at)).toBeGreaterThanOrEqual(beforeApproval + 3_600_000);
  await guestOf(share.url).run({ text: 'round' });
  expect(tally.calls('round')).toEqual([{ text: 'round', count: 3 }]);
});

test('a wrong digest, wider settings or a rejected draft cannot be approved', async () => {
  const request = await ask({ title: 'Strict' });
  expect(await codeOf(approve(service, { ...request, digest: 'another' }))).toBe('conflict');
  for (const wider of [{ runs: 6 }, { public: true }, { tool: 'tally/note' }, { lifeSeconds: 0 }]) {
    expect(await codeOf(approve(service, request, wider))).toBe('invalid_request');
  }
  await service.cli('approvals', 'deny', request.id);
  expect(await codeOf(approve(service, request))).toBe('conflict');
  expect((await draftOf(request)).status).toBe('rejected');
});

test('an agent sees and revokes only its own links, and is shut out once it is revoked', async () => {
  const other = await connectAgent(service, { name: 'other', clientOptions: { versionNegotiation: { mode: 'auto' } } });
  const { outcome: agents } = await approve(service, await ask({ title: 'Own' }));
  const { id: owners } = await service.share('tally/echo', { localOnly: true });
  expect(await other.call('sharelet_list_shares')).toEqual({ shares: [], drafts: [] });
  expect(await codeOf(other.call('sharelet_revoke_share', { share_id: agents }))).toBe('forbidden');
  expect(await codeOf(agent.call('sharelet_revoke_share', { share_id: owners }))).toBe('forbidden');

  const request = await ask({}, other);
  const { api } = await enrolAgent(service, 'other');
  await service.cli('agents', 'revoke', 'other');
  expect(await codeOf(other.call('sharelet_list_shares'))).toBe('forbidden');
  expect(await codeOf(enrolAgent(service, 'other'))).toBe('forbidden');
  await expect.poll(async () => (await service.owner('GET', `/approvals/${request.id}`)).state).toBe('withdrawn');
  await service.cli('agents', 'restore', 'other');
  expect(await codeOf(api('GET', '/tools'))).toBe('unauthorized');
  expect(await codeOf(other.call('sharelet_list_shares'))).toBe('accepted');
});

test('open requests are bounded for each asker, and --local-only is enforced by the service', async () => {
  const busy = await connectAgent(service, { args: ['--agent', 'busy', '--local-only'] });
  expect(await codeOf(ask({ public: true }, busy))).toBe('forbidden');
  const codes = await Promise.all(
    Array.from({ length: 34 }, (_, index) => codeOf(ask({ title: `No. ${index}` }, busy))),
  );
  expect(codes.filter((code) => code === 'busy')).toHaveLength(2);
  await service.owner('POST', `/approvals/${(await ask({ title: 'Still heard' })).id}/deny`);
  await service.cli('agents', 'revoke', 'busy');
  await expect.poll(() => service.owner('GET', '/approvals')).toEqual([]);
});

test("a draft outlasts a restart, a guest's request does not, and the agent finds the service again", async () => {
  const request = await ask({ title: 'Lasting' });
  await guestOf((await service.share('tally/echo', { askEachRun: true })).localUrl).start({ text: 'lost' });
  service = await service.restart('SIGKILL');
  expect(await service.owner('GET', '/approvals')).toEqual([request]);
  await approve(service, request);
  await expect.poll(async () => (await draftOf(request)).status).toBe('approved');
});

test('the door starts a service that outlives its client, unless told not to', async () => {
  const dataDir = tempFolder();
  const run = (command) => runCli([command, '--json', '--data-dir', dataDir]);
  atFileEnd(() => run('stop'));
  const patient = await connectAgent({ dataDir }, { args: ['--no-auto-start'] });
  expect(await codeOf(patient.call('sharelet_list_shares'))).toBe('service_unavailable');
  const starter = await connectAgent({ dataDir }, { args: ['--only', 'share'] });
  expect(await starter.toolNames()).toHaveLength(5);
  await starter.client.close();
  expect((await run('status')).json.running).toBe(true);
  expect(await codeOf(patient.call('sharelet_list_shares'))).toBe('accepted');
});
