import { type Context, inert } from '../../../platform/cli/context.ts';
import type { ApiClient } from '../../../platform/contract/api-client.ts';
import { Refusal } from '../../../platform/contract/errors.ts';
import type { Ending } from '../contract/dry-runs.ts';
import type { Found } from './find.ts';

interface Yes {
  yes?: boolean;
}

/** A client that, where a request would end running commands, names them and asks before it goes on. */
export function askingFirst(api: ApiClient, context: Context, { yes }: Yes): ApiClient {
  return async (method, path, body) => {
    for (let ending: Ending | undefined; ; ) {
      try {
        return await api(method, path, ending ? { ...(body as object), ...ending } : body);
      } catch (error) {
        const running = error instanceof Refusal && (error.details.data?.running as string[] | undefined);
        if (!running) throw error;
        const named = `This ends what is still running in the dry run:${running.map((line) => `\n  ${line}`).join('')}`;
        if (yes) console.error(inert(named));
        else if (!(await context.confirm(`${named}\nGo on?`))) {
          const message = `${named}\nNothing was changed. Where there is no terminal to ask at, add --yes.`;
          throw new Refusal('confirmation_required', message, error.details);
        }
        ending = { ends: yes || running };
      }
    }
  };
}

export function mindingCommands(found: Found, flags: Yes): Found {
  return { ...found, call: askingFirst(found.call, found.context, flags) };
}
