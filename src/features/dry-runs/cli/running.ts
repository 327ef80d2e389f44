import { type Context, inert } from '../../../platform/cli/context.ts';
import type { Client } from '../../../platform/contract/client.ts';
import { Refusal } from '../../../platform/contract/errors.ts';
import type { Route } from '../../../platform/contract/route.ts';
import type { Ends } from '../schemas.ts';
import type { Found } from './find.ts';

export interface Yes {
  yes?: boolean;
}

/** A client that, where a request would end running commands, names them and asks before it goes on. */
export function askingFirst(api: Client, context: Context, { yes }: Yes): Client {
  async function call(route: Route, request: { body?: object } = {}): Promise<unknown> {
    for (let ends: Ends; ; ) {
      try {
        return await api(route, (ends ? { ...request, body: { ...request.body, ends } } : request) as never);
      } catch (error) {
        const running = error instanceof Refusal && (error.details.data?.running as string[] | undefined);
        if (!running) throw error;
        const named = `This ends what is still running in the dry run:${running.map((line) => `\n  ${line}`).join('')}`;
        if (yes) console.error(inert(named));
        else if (!(await context.confirm(`${named}\nGo on?`))) {
          const message = `${named}\nNothing was changed. Where there is no terminal to ask at, add --yes.`;
          throw new Refusal('confirmation_required', message, error.details);
        }
        ends = yes || running;
      }
    }
  }
  return call as Client;
}

/** The same dry run, with a client that asks first. */
export function mindingCommands(found: Found, flags: Yes): Found {
  return { ...found, api: askingFirst(found.api, found.context, flags) };
}
