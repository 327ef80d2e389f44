import { z } from 'zod';
import type { Core } from '../core.ts';
import type { Feature } from '../feature.ts';
import { loosensIf } from '../doors/loosening.ts';
import { type Finding, LOANS_SHOWN, type Overview } from './contract/overview.ts';

const pauseSchema = z.strictObject({ paused: z.boolean() });

/** What holds across all features: what is lent, what is wrong, and the switch that pauses it all. */
export function createOverview({ pause }: Core, features: () => Feature[]): Feature {
  function overview(): Overview {
    const loans = features().flatMap((feature) => feature.loans?.() ?? []);
    return {
      paused: pause.isOn(),
      loans: loans.map((each) => ({ ...each, newest: each.newest.slice(0, LOANS_SHOWN) })),
    };
  }

  return {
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
        const found = await Promise.all(features().map((feature) => feature.findings?.() ?? []));
        return found.flat();
      });
    },
    findings: () =>
      pause.isOn() ? [{ problem: 'Every loan is paused.', remedy: 'Run "sharelet resume --all".' }] : [],
  };
}
