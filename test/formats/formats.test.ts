import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { fileGuestOf } from '../../src/features/links/test/inputs/file-guest.ts';
import { apiClient } from '../../src/platform/contract/api-client.ts';
import { FORMAT_VERSION } from '../../src/platform/store/migrations.ts';
import { launchChromium } from '../support/browser.ts';
import { movableClock } from '../support/clock.ts';
import { hasFeatures } from '../support/features.ts';
import { newDevice, signingOwner } from '../support/passkeys.ts';
import { digestOf } from '../support/secrets.ts';
import { atFileEnd, runCli, startService } from '../support/service.ts';
import { archiveOf, at, clearPlace, lasting, takePlace, tarFlags } from './place.ts';

const formats = Array.from({ length: FORMAT_VERSION }, (_, index) => index + 1);
/** By the first part of a path, the features that can be removed. A folder must open without them too. */
const featureOf = { bell: 'bell', ghost: 'dry-runs', secrets: 'secrets', tabs: 'tabs' };
const isServed = ([path]) => hasFeatures(...[featureOf[path.split('/')[0]] ?? []].flat());

await takePlace();

describe.each(formats)('a data folder of format %i', (format) => {
  let service: Awaited<ReturnType<typeof startService>>;
  let known: ReturnType<typeof JSON.parse>;

  beforeAll(async () => {
    await clearPlace();
    execFileSync('tar', ['-xzf', archiveOf(format), ...tarFlags]);
    known = JSON.parse(readFileSync(at('known.json'), 'utf8'));
    const clock = movableClock();
    clock.pass((known.time - Date.now()) / 1000);
    service = await startService({ dataDir: at('data'), env: clock.env });
    return () => service.stop();
  });

  test('shows its owner all that it did', async () => {
    for (const [path, seen] of known.seen.filter(isServed)) {
      await expect
        .poll(async () => lasting(await service.owner('GET', `/${path}`)), { message: path })
        .toMatchObject(seen);
    }
    expect((await service.cli('audit', 'verify')).json).toMatchObject({ signatures: 1 });
    const findings = hasFeatures('tabs') ? [{ problem: expect.stringMatching(/browser/) }] : [];
    expect((await service.cli('doctor')).json.findings).toMatchObject(findings);
  });

  test('confines the runs of its links', async () => {
    expect((await service.cli('servers')).json).toContainEqual(
      expect.objectContaining({ name: 'files', confinement: 'confined' }),
    );
    await expect
      .poll(() => service.owner('GET', `/links/${known.linkId}`))
      .toMatchObject({ status: 'active', reach: { kind: 'confined', read: [], write: [] } });
  });

  test("keeps a guest's link, result and file", async () => {
    const guest = fileGuestOf(`${service.origins.local}/s#${known.token}`);
    expect(await guest.api('GET', `/runs/${known.run.id}`)).toEqual(known.run);
    expect(await (await guest.download(known.run, known.run.result.content.at(-1))).text()).toBe('KEPT');
    const run = await guest.run({ input_path: await guest.upload('/input_path', 'quiet.txt', 'new') });
    expect([run.state, (await guest.api('GET', '/link')).runsLeft]).toEqual(['succeeded', 18]);
  });

  if (hasFeatures('secrets'))
    test('keeps secrets', async () => {
      const command = ['sh', '-c', 'printf %s "$PLAIN" | sha256sum'];
      const { stdout } = await runCli(['--data-dir', service.dataDir, 'secret', 'run', 'PLAIN', '--', ...command]);
      expect(stdout).toContain(digestOf(known.secret));
    });

  if (hasFeatures('tabs'))
    test("keeps an agent's key and a browser's", async () => {
      await apiClient(`${service.origins.console}/agent`, known.agentKey)('GET', '/tabs/rules');

      const { startBrowser } = await import('../../src/features/tabs/test/extension.ts');
      const browser = await startBrowser();
      const stored = JSON.stringify(known.pairing).replace(/http:\/\/localhost:\d+/, service.origins.console);
      await browser.options.evaluate((all) => chrome.storage.local.set(all), JSON.parse(stored));
      await browser.restart();
      await expect
        .poll(async () => (await service.owner('GET', '/tabs/rules')).browsers)
        .toMatchObject([{ name: 'Work', connected: true, rules: { blockedSites: ['bank.example'] } }]);
    });

  test("lets the passkey approve a waiting request, and undo and apply a dry run's changes", async () => {
    const browser = await launchChromium();
    atFileEnd(() => browser.close());
    const device = await newDevice(browser);
    await device.authenticator('addCredential', { credential: known.passkey });
    const { api } = signingOwner(service, device);
    const [{ id, digest }] = await api('GET', '/approvals');
    await api('POST', `/approvals/${id}/approve`, { digest });
    expect((await service.cli('links')).json).toContainEqual(expect.objectContaining({ title: 'Asked for' }));

    if (!hasFeatures('dry-runs')) return;
    const contents = () => execFileSync('sh', ['-c', 'grep -r . * | sort'], { cwd: at('project'), encoding: 'utf8' });
    await api('POST', `/ghost/${known.dryRun}/undo`);
    expect(contents()).toBe('applied:before\ndeleted:before\nedited:before\nfolder/old:before\n');
    const { changes } = await api('GET', `/ghost/${known.dryRun}/changes`);
    await api('POST', `/ghost/${known.dryRun}/apply`, { changes: changes.map(({ id }) => ({ id })) });
    expect(contents()).toBe('applied:after\nedited:after\nfolder/new:new\n');
  });
});
