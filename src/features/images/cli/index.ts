import type { Command } from 'commander';
import { contextOf } from '../../../platform/cli/context.ts';
import { readSecret } from '../../../platform/cli/secret-input.ts';
import type { RequestOf } from '../../../platform/contract/route.ts';
import { imageRoutes } from '../contract/routes.ts';

export function addCommands(program: Command): void {
  const images = program.command('images').description('set up the image recipes, which use your OpenAI key');
  images
    .command('status', { isDefault: true })
    .description('show whether they are on')
    .action((_flags, command: Command) => show(command));
  images
    .command('on')
    .description('save a key, typed unseen or read from standard input')
    .option('--address <url>', "the API's address, such as https://api.openai.com/v1")
    .option('--model <name>', 'the image model, such as gpt-image-2')
    .option('--hermes-key', "use the Hermes profile's OPENAI_API_KEY instead")
    .action(async (flags: { hermesKey?: true }, command: Command) =>
      show(command, flags.hermesKey ? flags : { ...flags, key: await readSecret('OpenAI API key') }),
    );
  images
    .command('model')
    .description('use another model with the saved key')
    .argument('<name>')
    .action((model: string, _flags, command: Command) => show(command, { model }));
  images
    .command('off')
    .description('forget the key')
    .action((_flags, command: Command) => show(command, { key: null }));
}

async function show(command: Command, body?: RequestOf<typeof imageRoutes.change>['body']): Promise<void> {
  const context = contextOf(command);
  const api = await context.service();
  const settings = await (body ? api(imageRoutes.change, { body }) : api(imageRoutes.settings));
  context.print(
    settings,
    settings.hasKey || settings.hermesKey
      ? `Images are on: ${settings.model} at ${settings.address}${settings.hermesKey ? ", with the Hermes profile's key" : ''}.`
      : 'Images are off. "sharelet images on" asks for your OpenAI key.',
  );
}
