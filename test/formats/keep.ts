import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { fileGuestOf } from '../../src/features/links/test/inputs/file-guest.ts';
import { FORMAT_VERSION } from '../../src/platform/store/migrations.ts';
import { connectAgent, enrolAgent } from '../support/agent.ts';
import { launchChromium } from '../support/browser.ts';
import { hasFeatures } from '../support/features.ts';
import { newDevice, signingOwner } from '../support/passkeys.ts';
import { setSecret } from '../support/secrets.ts';
import { atFileEnd, endFile, guestOf, runCli, startService } from '../support/service.ts';
import { archiveOf, at, clearPlace, lasting, takePlace, tarFlags } from './place.ts';

if (!hasFeatures('bell', 'dry-runs', 'secrets', 'tabs')) throw new Error('A kept folder needs every feature.');
const { runIn } = await import('../../src/features/dry-runs/test/stage.ts');
const { startBrowser } = await import('../../src/features/tabs/test/extension.ts');

const reads =
  `links runs servers held-tools ceilings agents approvals gated-tools passed-servers passkeys ledger ledger/head
  secrets images bell reach/settings ghost tabs tabs/rules pause`.split(/\s+/);

/** Writes a data folder of today's format with every kind of record, and what its holders knew and saw. */
export async function keepFolder() {
  const archive = archiveOf(FORMAT_VERSION);
  if (existsSync(archive)) throw new Error(`${archive} exists, and a kept folder never changes.`);
  await takePlace();
  await clearPlace();
  // A server's record holds the PATH that it was connected with.
  process.env.PATH = '/usr/bin:/bin';
  try {
    const service = await startService({ dataDir: at('data'), env: { HOME: at('programs') } });
    const known = { ...(await share(service)), ...(await lend(service)), ...(await setUp(service)) };
    const paths = [...reads, `links/${known.linkId}`, `ghost/${known.dryRun}/changes`];
    const seen = await Promise.all(paths.map(async (path) => [path, lasting(await service.owner('GET', `/${path}`))]));
    writeFileSync(at('known.json'), JSON.stringify({ ...known, time: Date.now(), seen }));
    await service.stop();
    const leftOut = ['--exclude=service.log', '--owner=0', '--group=0'];
    execFileSync('tar', ['-czf', archive, ...tarFlags, ...leftOut, 'data', 'project', 'known.json']);
  } finally {
    await endFile();
  }
}

async function must(service, ...words) {
  const { code, stderr } = await runCli([...words.slice(0, 1), '--data-dir', service.dataDir, ...words.slice(1)]);
  if (code !== 0) throw new Error(stderr);
}

async function share(service) {
  const command = ['--', at('programs/node'), at('programs/server.mjs')];
  await must(service, 'connect', '--name', 'files', '--env', 'API_KEY=server-key-4Tq9', '--cwd', at(), ...command);
  const inputs = {
    '/input_path': { access: { kind: 'upload' } },
    '/output_path': { access: { kind: 'download', fileName: 'loud.txt' } },
  };
  const link = await service.share('files/shout', { localOnly: true, inputs, title: 'Grüße 分享' });
  const guest = fileGuestOf(link.url);
  const run = await guest.run({ input_path: await guest.upload('/input_path', 'quiet.txt', 'kept') });
  for (const change of ['pause', 'rotate', 'close']) {
    const { id, url } = await service.share('text/text_cleanup', { localOnly: true, title: change });
    await guestOf(url).run({ text: 'a  b' });
    await must(service, change, id);
  }
  return { linkId: link.id, token: guest.token, run };
}

async function lend(service) {
  const secret = 'kept secret\nzwei Zeilen, 密码 7Qx';
  await setSecret(service, 'PLAIN', secret, { username: 'app', listed: true });
  await setSecret(service, 'BOUND', 'bound-value-2Hd8', {
    hosts: ['api.example.com'],
    askEachUse: true,
    lifeSeconds: 900,
  });

  mkdirSync(at('project/folder'), { recursive: true });
  for (const name of ['applied', 'edited', 'deleted', 'folder/old']) writeFileSync(at('project', name), 'before\n');
  const { id } = await service.owner('POST', '/ghost', { root: at('project') });
  const script = 'echo after | tee applied edited; rm -r deleted folder; mkdir folder; echo new > folder/new';
  await runIn(service, id, { command: ['sh', '-c', script] });
  await must(service, 'ghost', 'apply', 'applied', '--yes', '--root', at('project'));

  const browser = await startBrowser();
  await browser.pair(service, 'Work');
  await browser.settle({ level: 'extended', block: ['bank.example'] });
  const pairing = await browser.options.evaluate(() => chrome.storage.local.get());
  await must(service, 'tabs', 'uploads', 'add', at('project'));
  await browser.stop();
  return { secret, dryRun: id, pairing };
}

async function setUp(service) {
  const { key: agentKey } = await enrolAgent(service, 'kept');
  await enrolAgent(service, 'revoked');
  const agent = await connectAgent(service, { name: 'kept' });
  await agent.call('sharelet_create_share', { tool_id: 'text/reading_time', title: 'Asked for' });
  await service.owner('PATCH', '/images', { key: 'sk-kept-image-key-8Wn3', address: 'http://127.0.0.1:9/v1' });
  await service.owner('PATCH', '/bell', { mute: ['agent_done'] });
  for (const words of ['agents revoke revoked', 'pass add files', 'gate add files/*', 'ceiling execution 500']) {
    await must(service, ...words.split(' '));
  }

  const browser = await launchChromium();
  atFileEnd(() => browser.close());
  const device = await newDevice(browser);
  const owner = signingOwner(service, device);
  await owner.enrol('Laptop');
  await owner.api('PUT', '/secrets/PLAIN_TOO', { value: 'first value 1' });
  await owner.api('PUT', '/secrets/PLAIN_TOO', { value: 'second value 2' });
  return { agentKey, passkey: (await device.authenticator('getCredentials')).credentials[0] };
}
