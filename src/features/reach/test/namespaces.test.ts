import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { launchChromium } from '../../../../test/support/browser.ts';
import { relayEnv } from '../../../../test/support/relay.ts';
import { atFileEnd, cliPath, offlineEnv, startCommand, tempFolder } from '../../../../test/support/service.ts';
import { extractPages, visit } from './links.ts';
import { hostAddress, namespaceObstacle, relayAddress, threeNetworks } from './namespaces.ts';
import { startNginx } from './nginx.ts';

const dial = `require('net').connect(9272, '${hostAddress}').on('error', ({ code }) => console.log(code))`;

test('with no route to the host, a guest runs a tool and uploads a PDF through a carrying relay', async ({ skip }) => {
  const obstacle = namespaceObstacle();
  if (obstacle)
    process.stderr.write(`\nNOT TESTED: a relay between separate networks needs network namespaces. ${obstacle}\n\n`);
  skip(Boolean(obstacle), obstacle);

  const { relay, host, guest } = await threeNetworks();
  const [nginx] = await Promise.all([
    startNginx({ address: relayAddress, port: 443, replicaPorts: [9580, 9581], under: relay.under }),
    startCommand(['relay', '--carry', '--trust-proxy', '127.0.0.1'], relayEnv, relay.under),
  ]);
  const env = { ...relayEnv, SHARELET_DATA_DIR: tempFolder(), NODE_EXTRA_CA_CERTS: nginx.cert };
  await startCommand(['start', '--no-open', '--relay-url', nginx.origin], env, host.under);
  const cli = (...words) =>
    JSON.parse(host.run([process.execPath, cliPath, '--json', ...words], { env: offlineEnv(env) }));
  await expect.poll(() => cli('status').reach).toMatchObject({ via: 'relay-carrying', state: 'reachable' });
  for (const outsider of [relay, guest])
    expect(outsider.run([process.execPath, '-e', dial]).trim()).toBe('ENETUNREACH');

  const chromium = join(tempFolder(), 'chromium');
  writeFileSync(chromium, `#!/bin/sh\nexec ${guest.under.join(' ')} "${process.env.CHROMIUM ?? 'chromium'}" "$@"\n`, {
    mode: 0o755,
  });
  vi.stubEnv('CHROMIUM', chromium);
  const browser = await launchChromium({
    hostRules: [`EXCLUDE ${relayAddress}`],
    args: ['--ignore-certificate-errors'],
  });
  atFileEnd(() => browser.close());

  const text = await visit(browser, cli('share', 'text/text_cleanup').url);
  await text.start('from    another   network');
  await text.sees('from another network');

  expect(await extractPages(browser, cli('share', 'pdf/extract_pages', '--yes').url, '3, 1')).toEqual(['three', 'one']);
});
