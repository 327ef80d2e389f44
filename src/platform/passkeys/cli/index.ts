import type { Command } from 'commander';
import { type Context, contextOf, table } from '../../cli/context.ts';
import { readSecret } from '../../cli/secret-input.ts';
import { answerAt } from '../../cli/signing.ts';
import { localTime } from '../../cli/values.ts';
import type { Client } from '../../contract/client.ts';
import { revealed } from '../../contract/unseen.ts';
import { serviceRoutes } from '../../doors/contract/routes.ts';
import { grouped, type PasskeyStatus } from '../contract/passkeys.ts';
import { passkeyRoutes } from '../contract/routes.ts';

export function addCommands(program: Command): void {
  const passkeys = program
    .command('passkeys')
    .description('list the passkeys that sign approvals and loosenings')
    .action((_flags, command: Command) => show(command, (api) => api(passkeyRoutes.status)));
  passkeys
    .command('add')
    .description('enrol a passkey in a browser')
    .argument('<name>')
    .option('--phone', 'enrol it for phone approvals')
    .action((name: string, flags: { phone?: boolean }, command: Command) => add(contextOf(command), name, flags));
  passkeys
    .command('remove')
    .description('remove a passkey')
    .argument('<id>')
    .action((id: string, _flags, command: Command) =>
      show(command, (api) => api(passkeyRoutes.remove, { params: { id: id.replaceAll('-', '').toLowerCase() } })),
    );
  const phone = passkeys.command('phone').description('approve from a phone, under a host name of your own');
  for (const state of ['on', 'off']) {
    phone
      .command(state)
      .description(`turn phone approvals ${state}`)
      .action((_flags, command: Command) =>
        show(command, (api) => api(passkeyRoutes.setPhone, { body: { on: state === 'on' } })),
      );
  }
  passkeys
    .command('new-code')
    .description('replace the recovery code')
    .action(async (_flags, command: Command) => {
      const context = contextOf(command);
      const renewed = await (await context.service())(passkeyRoutes.renewCode);
      context.print(renewed, aboutCode(renewed.recoveryCode));
    });
  passkeys
    .command('recover')
    .description('remove every passkey with the recovery code, read from a hidden prompt or standard input')
    .action(async (_flags, command: Command) => {
      const code = await readSecret('Recovery code');
      await show(command, (api) => api(passkeyRoutes.recover, { body: { code } }));
    });
}

async function add(context: Context, name: string, { phone }: { phone?: boolean }): Promise<void> {
  const api = await context.service();
  const place = phone ? 'phone' : 'console';
  const { url } = await api(passkeyRoutes.invite, { body: { name, place } });
  console.error(`Make the passkey ${phone ? 'on your phone ' : ''}at:\n${url}`);
  const { subject } = await answerAt((await api(serviceRoutes.status)).console, url);
  const keyId = (subject.type === 'enrolment' && subject.keyId) || '';
  if (phone) console.error(`Go on only if your phone shows ${grouped(keyId)}.`);
  const added = await api(passkeyRoutes.accept, { params: { id: keyId } });
  context.print(added, `Enrolled ${added.name}.${added.recoveryCode ? `\n${aboutCode(added.recoveryCode)}` : ''}`);
}

function aboutCode(code: string): string {
  return `Recovery code: ${code}\nKeep it away from this computer. It is shown once, and removes every passkey.`;
}

async function show(command: Command, ask: (api: Client) => Promise<PasskeyStatus>): Promise<void> {
  const context = contextOf(command);
  const status = await ask(await context.service());
  const rows = status.keys.map(({ id, name, host, usedAt }) => [
    grouped(id),
    revealed(name),
    host,
    usedAt ? `used ${localTime(usedAt)}` : 'not used yet',
  ]);
  const keys = table(rows) || 'No passkey is enrolled. "sharelet passkeys add NAME" enrols one.';
  context.print(status, `${keys}\nPhone approvals are ${status.phone.on ? 'on' : 'off'}.`);
}
