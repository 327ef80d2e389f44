import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, test } from 'vitest';
import { hasFeatures } from '../../../../test/support/features.ts';
import { atFileEnd, root, tempFolder } from '../../../../test/support/service.ts';
import { openTab, refIn, startLending } from './tab-driver.ts';

const TOKEN = 'lab-token-5f2c9e71';
const folder = tempFolder();
const [{ service, agent }, origin] = await Promise.all([startLending(), startJupyterLab()]);

/** On loopback, with its news, update check and extension index off. */
function startJupyterLab() {
  const home = tempFolder();
  const flags = [
    '--no-browser',
    '--allow-root',
    '--ip=127.0.0.1',
    '--port=0',
    '--LabApp.news_url=None',
    '--LabApp.extension_manager=readonly',
  ];
  const child = spawn(
    join(root, '.cache/jupyter/bin/jupyter-lab'),
    [...flags, '--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate'],
    {
      cwd: folder,
      env: { PATH: `${join(root, '.cache/jupyter/bin')}:${process.env.PATH}`, HOME: home, JUPYTER_TOKEN: TOKEN },
      stdio: ['ignore', 'ignore', 'pipe'],
    },
  );
  const exited = once(child, 'exit');
  atFileEnd(() => child.kill() && exited);
  return new Promise((resolve, reject) => {
    createInterface({ input: child.stderr }).on('line', (line) => {
      const [address] = /http:\/\/127\.0\.0\.1:[1-9]\d+/.exec(line) ?? [];
      if (address) resolve(address);
    });
    exited.then(() => reject(new Error('JupyterLab did not start')), reject);
  });
}

test('an agent signs in to JupyterLab, runs a notebook and saves it under a name', async () => {
  const tab = await openTab(agent, hasFeatures('secrets') ? `${origin}/lab` : `${origin}/lab?token=${TOKEN}`);
  const waitFor = (text) => tab.call('wait_for', { text, timeout: 50 });
  const find = async (query, role) => refIn(await tab.call('find', { query }), role);

  if (hasFeatures('secrets')) {
    await service.owner('PUT', '/secrets/LAB', { value: TOKEN, hosts: [new URL(origin).host] });
    await tab.call('form_input', { ref: await find('password or token', 'textbox'), secret: 'LAB' });
    await tab.click('button "Log in"');
  }
  await waitFor('Python 3');
  await tab.act('left_click', { ref: await find('Python 3 notebook', 'button') });
  await waitFor('Idle');
  await tab.act('left_click', { ref: await find('editor', 'textbox') });
  await tab.act('type', { text: 'print(sum(range(1001)))' });
  await tab.act('key', { text: 'shift+Enter' });
  await waitFor('500500');
  await tab.act('key', { text: 'ctrl+s' });
  await waitFor('Rename file');
  await tab.act('key', { text: 'ctrl+a' });
  await tab.act('type', { text: 'sum.ipynb\n' });

  const saved = join(folder, 'sum.ipynb');
  await expect
    .poll(() => existsSync(saved) && JSON.parse(readFileSync(saved, 'utf8')).cells[0])
    .toMatchObject({
      source: ['print(sum(range(1001)))'],
      outputs: [{ text: ['500500\n'] }],
    });
});
