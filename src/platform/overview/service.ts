import type { Core } from '../core.ts';
import { serve } from '../doors/serve.ts';
import type { Feature } from '../feature.ts';
import type { Features } from '../features.ts';
import { LOANS_SHOWN, type Loans, type Overview } from './contract/overview.ts';
import { overviewRoutes } from './contract/routes.ts';

/** What holds across all features: what is lent, what is wrong, and the switch that pauses it all. */
export function createOverview({ pause }: Core, features: Features, own: Feature[]): Feature & { allLoans(): Loans[] } {
  const allLoans = (): Loans[] => features.loaded().flatMap((feature) => feature.loans?.() ?? []);
  const state = (): { paused: boolean } => ({ paused: pause.isOn() });

  function overview(): Overview {
    return {
      paused: pause.isOn(),
      loans: allLoans().map((each) => ({ ...each, newest: each.newest.slice(0, LOANS_SHOWN) })),
    };
  }

  return {
    allLoans,
    ownerRoutes(app) {
      serve(app, overviewRoutes.get, overview);
      serve(app, overviewRoutes.pause, state);
      serve(app, overviewRoutes.setPause, ({ body }) => pause.set(body.paused).then(state), {
        loosens: ({ body }) => !body.paused,
        describe: () => ({}),
      });
      serve(app, overviewRoutes.findings, async () => {
        const found = await Promise.all([...features.loaded(), ...own].map((part) => part.findings?.() ?? []));
        const paused = { problem: 'Every loan is paused.', remedy: 'Run "sharelet resume --all".' };
        return [...features.findings(), ...found.flat(), ...(pause.isOn() ? [paused] : [])];
      });
    },
  };
}
