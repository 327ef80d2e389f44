import { Command } from 'commander';
import { expect, test, vi } from 'vitest';
import { startInProcess } from '../../test/support/in-process.ts';
import { features } from './features.ts';

test('an empty data folder loads only what sharing a tool takes', async () => {
  const loaded = [];
  for (const feature of features) {
    const { load } = feature;
    vi.spyOn(feature, 'load').mockImplementation(() => {
      loaded.push(feature.name);
      return load();
    });
  }
  const service = await startInProcess();
  await service.owner('POST', '/links', { toolId: 'text/text_cleanup', localOnly: true });
  await service.owner('GET', '/overview');
  expect(loaded).toEqual(['servers', 'reach', 'links']);
});

test.each(features.filter(({ commands }) => commands))(
  '$name names the commands that it adds',
  async ({ commands }) => {
    const program = new Command();
    (await commands.load()).addCommands(program);
    const added = program.commands.flatMap((command) => [command.name(), ...command.aliases()]);
    expect(added.sort()).toEqual(commands.names.toSorted());
  },
);
