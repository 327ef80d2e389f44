import { expect, test } from 'vitest';
import { launchChromium } from '../../../../../test/support/browser.ts';
import { enterConsole } from '../../../../../test/support/console.ts';
import { hasFeatures } from '../../../../../test/support/features.ts';
import { atFileEnd, startService } from '../../../../../test/support/service.ts';
import { dryRunOf, projectOf, startCounter } from './project.ts';

let content = '';
const router = await startCounter(() => JSON.stringify({ choices: [{ message: { content } }] }));
const env = { GHOST_RUN_AI_URL: `http://${router.host}`, GHOST_RUN_MODEL: 'chosen' };
const [service, withoutNotes] = await Promise.all([
  startService({ env: { ...env, GHOST_RUN_AI: '1' } }),
  startService({ env }),
]);
const project = projectOf({ 'app.js': 'const password = "in-the-context";\nrun();\n', '.env': 'A=from-env-file\n' });
const { id, run } = await dryRunOf(service, project);
const ask = () => service.owner('POST', `/ghost/${id}/notes`);
await run(`echo 'stop(); // purple-elephant' >> app.js; echo B=2 >> .env; echo from-key-file > a.pem
  printf 'first half\\nsecond half\\n' > lines.txt; { seq 100 396 | tr '\\n' ' '; echo purple-elephant; } > long.txt`);

test('notes are off unless asked for', async () => {
  const other = await dryRunOf(withoutNotes, project);
  await expect(withoutNotes.owner('POST', `/ghost/${other.id}/notes`)).rejects.toThrow('GHOST_RUN_AI=1');
  await expect(ask()).rejects.toThrow('a running Hermes, or the secret OPENROUTER_API_KEY');
  expect(router.visits).toEqual([]);
});

if (hasFeatures('secrets'))
  test('the model gets no secret and no secret file, and an answer without notes is an error', async () => {
    const secrets = { OPENROUTER_API_KEY: 'router-key-1', WORD: 'purple-elephant', LINES: 'first half\nsecond half' };
    for (const [name, value] of Object.entries(secrets)) await service.owner('PUT', `/secrets/${name}`, { value });
    content = 'I would rather not.';
    await expect(ask()).rejects.toThrow('held no notes');
    const [{ url, headers, body }] = router.visits;
    expect([url, headers.authorization, JSON.parse(body).model]).toEqual([
      '/chat/completions',
      'Bearer router-key-1',
      'chosen',
    ]);
    expect(body).toContain('+stop(); // «secret:WORD»');
    expect(body).not.toMatch(/purple|half|in-the-context|from-env-file|from-key-file|\.env|a\.pem/);
  });

if (hasFeatures('secrets'))
  test('the page asks for notes and shows them as text', async () => {
    const browser = await launchChromium();
    atFileEnd(() => browser.close());
    const { page, open, press, sees, checkScreen } = await enterConsole(browser, service);
    content = 'Here: {"0": "It <b>stops</b>.", "1": "Two lines.", "2": "Numbers."}';
    await open('dry-runs', id);
    await press('Ask a model for notes');
    await page.getByTitle('app.js').click();
    await sees('It <b>stops</b>.');
    await checkScreen();
    await expect(ask()).rejects.toThrow('No change is left');
    expect(router.visits).toHaveLength(2);
  });
