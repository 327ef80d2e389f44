import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { approve, enrolAgent } from '../support/agent.ts';
import { familyOf, processes } from '../support/processes.ts';
import { relayEnv, startRelayProgram } from '../support/relay.ts';
import { guestOf, startService } from '../support/service.ts';
import { connectTally } from '../support/tally.ts';
import { standInTunnel } from '../support/tunnel.ts';
import { crowdAt, isFull, isServed, roomy } from './crowd.ts';

const SERVICE_KILLS = isFull ? 50 : 2;
const OTHER_KILLS = isFull ? 10 : 1;

/** Two kinds of public address: how a service uses it, how a guest posts through it, and how it dies. */
const addresses = {
  async tunnel() {
    const tunnel = await standInTunnel();
    return {
      options: { env: tunnel.env },
      postTo: (link) => async (body) => {
        const url = `https://${tunnel.launches().at(-1).hostname}/s/api/v1/runs`;
        const headers = { authorization: `Bearer ${guestOf(link.url).token}`, 'content-type': 'application/json' };
        return JSON.parse((await tunnel.request(url, { method: 'POST', headers, body: JSON.stringify(body) })).text);
      },
      kill: (service) => killChild(service, 'cloudflared.mjs'),
    };
  },
  async relay() {
    let relay = await startRelayProgram(['--carry']);
    return {
      options: { args: ['--relay-url', relay.origin], env: relayEnv },
      postTo: (link) => (body) => guestOf(link.url).api('POST', '/runs', body),
      async kill() {
        await relay.stop('SIGKILL');
        relay = await relay.startAgain();
      },
    };
  },
};

/** The innermost match, since a sandbox has its program's command line too. */
function killChild(service, script) {
  process.kill(familyOf(service.pid).findLast(({ command }) => command.includes(script)).pid, 'SIGKILL');
}

/** An agent that keeps asking, and an owner who keeps approving. Returns the approvals that were acknowledged. */
async function approveUntil(isOver, service) {
  const acknowledged = [];
  const call = { name: 'sharelet_create_share', arguments: { tool_id: 'text/reading_time', title: 'Asked' } };
  while (!isOver()) {
    try {
      await (await enrolAgent(service())).api('POST', '/calls', call);
      for (const request of await service().owner('GET', '/approvals'))
        acknowledged.push(await approve(service(), request));
    } catch {
      // The service is down, so nothing was acknowledged.
    }
    await sleep(50);
  }
  return acknowledged;
}

test.each(Object.keys(addresses))(
  'killing the service, its tool and its %s under load repeats, loses and orphans nothing',
  async (kind) => {
    const address = await addresses[kind]();
    let service = await startService(address.options);
    const tally = await connectTally(service);
    const [near, far] = [await service.share('tally/echo', roomy), await service.share('tally/echo', roomy)];
    const scarce = await service.share('tally/echo', { ...roomy, runsLimit: 20 * SERVICE_KILLS, parallel: 1 });
    const crowds = [crowdAt(far, { post: address.postTo(far) }), crowdAt(near, { size: 16 }), crowdAt(scarce)];
    let isOver = false;
    const approvals = approveUntil(
      () => isOver,
      () => service,
    );

    const victims = ['service', 'tool', 'address'].flatMap((name) =>
      Array(name === 'service' ? SERVICE_KILLS : OTHER_KILLS).fill(name),
    );
    const [order] = fc.sample(fc.shuffledSubarray(victims, { minLength: victims.length }), { seed: 7, numRuns: 1 });
    const delays = fc.sample(fc.nat(200), { seed: 7, numRuns: order.length });
    const offspring = [];
    for (const victim of order) {
      await Promise.all(crowds.slice(0, 2).map((crowd) => isServed(crowd, 30)));
      await sleep(delays.pop());
      offspring.push(...familyOf(service.pid));
      if (victim === 'service') service = await service.restart('SIGKILL');
      else if (victim === 'tool') killChild(service, 'tally-server.mjs');
      else await address.kill(service);
    }
    await Promise.all(crowds.slice(0, 2).map((crowd) => isServed(crowd, 30)));
    isOver = true;
    await Promise.all(crowds.map((crowd) => crowd.leave()));

    let charged = 0;
    for (const crowd of crowds) charged += await crowd.audit(service, tally);
    expect((await service.owner('GET', '/ceilings')).execution.used).toBe(charged);
    const links = (await service.owner('GET', '/links')).filter(({ title }) => title === 'Asked').map(({ id }) => id);
    const outcomes = (await approvals).map(({ outcome }) => outcome);
    expect(outcomes.length).toBeGreaterThan(0);
    expect(links).toEqual(expect.arrayContaining(outcomes));
    expect(await service.cli('audit', 'verify')).toMatchObject({ code: 0 });

    offspring.push(...familyOf(service.pid));
    await service.stop('SIGKILL');
    const started = new Set(offspring.map(({ pid, command }) => `${pid} ${command}`));
    await expect.poll(() => processes().filter(({ pid, command }) => started.has(`${pid} ${command}`))).toEqual([]);
    if (isFull) console.log(`${order.length} kills, ${charged} runs, ${outcomes.length} approvals`);
  },
  isFull ? 1_200_000 : 120_000,
);
