import { z } from 'zod';
import type { Core } from '../core.ts';
import { loosensIf } from '../doors/loosening.ts';
import type { Feature } from '../feature.ts';
import type { Features } from '../features.ts';
import { type Finding, LOANS_SHOWN, type Loans, type Overview } from './contract/overview.ts';

const pauseSchema = z.strictObject({ paused: z.boolean() });

/** What holds across all features: what is lent, what is wrong, and the switch that pauses it all. */
export function createOverview({ pause }: Core, features: Features, own: Feature[]): Feature & { allLoans(): Loans[] } {
  const allLoans = (): Loans[] => features.loaded().flatMap((feature) => feature.loans?.() ?? []);

  function overview(): Overview {
    return {
      paused: pause.isOn(),
      loans: allLoans().map((each) => ({ ...each, newest: each.newest.slice(0, LOANS_SHOWN) })),
    };
  }

  return {
    allLoans,
    ownerRoutes(app) {
      app.get('/overview', overview);
      app.get('/pause', () => ({ paused: pause.isOn() }));
      app.put(
        '/pause',
        loosensIf(
          ({ body }) => !pauseSchema.parse(body).paused,
          () => ({}),
        ),
        async ({ body }) => {
          await pause.set(pauseSchema.parse(body).paused);
          return { paused: pause.isOn() };
        },
      );
      app.get('/findings', async (): Promise<Finding[]> => {
        const found = await Promise.all([...features.loaded(), ...own].map((part) => part.findings?.() ?? []));
        const paused = { problem: 'Every loan is paused.', remedy: 'Run "sharelet resume --all".' };
        return [...found.flat(), ...(pause.isOn() ? [paused] : [])];
      });
    },
  };
}
