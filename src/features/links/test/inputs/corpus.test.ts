import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { noCorpus } from '../../../../../test/support/corpus.ts';
import { guestOf, root, startService, tempFolder } from '../../../../../test/support/service.ts';
import { corpusTools } from '../../../../ui/form/test/corpus.ts';
import { labels, score } from './recognition.ts';

const tools = corpusTools();

beforeEach(({ skip }) => {
  if (tools.length === 0) console.warn(noCorpus);
  skip(tools.length === 0, noCorpus);
});

test('sensitive inputs are recognised as the labels have them', () => {
  const { found, missed, falseAlarms, harmless } = score(labels);
  const labelled = Object.values(labels).flatMap(Object.keys).length;
  expect(found.length / labelled, `Missed: ${missed}`).toBeGreaterThanOrEqual(0.95);
  expect(falseAlarms.length / harmless, `False alarms: ${falseAlarms}`).toBeLessThanOrEqual(0.02);
});

test('every tool that is not destructive can be published, once the inputs that stop it are decided', async () => {
  const file = join(tempFolder(), 'tools.json');
  writeFileSync(file, JSON.stringify(tools));
  const service = await startService();
  await service.connect('real', process.execPath, join(root, 'src/ui/form/test/mirror-server.mjs'), file);

  for (const { name } of tools) {
    const toolId = `real/${name}`;
    const { tool, problems } = await service.owner('POST', '/links/preview', { toolId });
    for (const { code, pointer } of problems) {
      expect(code, name).toBe('choice_needed');
      expect(tool.sensitiveInputs, name).toContain(pointer);
    }
    const inputs = Object.fromEntries(problems.map(({ pointer }) => [pointer, { access: { kind: 'open' } }]));
    const { url } = await service.owner('POST', '/links', {
      toolId,
      confirm: tool.fingerprint,
      localOnly: true,
      inputs,
    });
    expect(await guestOf(url).api('GET', '/link'), name).toMatchObject({
      status: 'active',
      schema: { type: 'object' },
    });
  }
});
