import type { Core } from '../../platform/core.ts';
import type { Feature } from '../../platform/feature.ts';
import type { HermesProcesses } from '../../platform/hermes/types.ts';
import type { Secrets } from '../../platform/vault/types.ts';
import { LOANS_SHOWN } from '../../platform/overview/contract/overview.ts';
import { dryRunTools } from './agent-tools.ts';
import { openAsking } from './asking.ts';
import type { DryRuns } from './dry-runs.ts';
import { dryRunsInHermes } from './hermes/index.ts';
import { noteRoutes } from './notes/routes.ts';
import { openRecords } from './records.ts';
import { agentRoutes, ownerRoutes } from './routes.ts';
import { marksOf } from './signing.ts';

/** Dry runs: a folder whose changes are kept aside until the owner applies them. */
export function createGhost(
  core: Core,
  secrets: Secrets,
  hermes: { processes: HermesProcesses; home(): string | undefined },
): Feature {
  const records = openRecords(core);
  let loaded: Promise<DryRuns> | undefined;
  const dryRuns = (): Promise<DryRuns> => {
    loaded ??= import('./dry-runs.ts').then(({ DryRuns }) => new DryRuns({ core, records, secrets }));
    return loaded;
  };
  const asking = openAsking(core, dryRuns);
  const tools = dryRunTools(dryRuns, asking);
  const hidden = (): string[] => [hermes.home() ?? []].flat();
  const inHermes = dryRunsInHermes(core, records, { dryRuns, asking, hidden, mask: secrets.mask });
  return {
    async prepare() {
      if (records.all.length > 0) await (await dryRuns()).recover();
    },
    ownerRoutes(app) {
      const marks = marksOf(core, dryRuns, records);
      ownerRoutes(app, dryRuns, records, marks);
      noteRoutes(app, core, dryRuns, { secrets, hermes: hermes.processes }, marks.notes);
    },
    agentRoutes(app) {
      agentRoutes(app, dryRuns, records, asking);
      inHermes.routes(app);
    },
    hermes: inHermes.part,
    agentTools: { group: 'ghost', list: () => tools },
    loans() {
      const lent = records.all.filter(({ state }) => state === 'on').reverse();
      const newest = lent
        .slice(0, LOANS_SHOWN)
        .map(({ id, root, agent }) => ({ name: root, holder: agent?.name, page: ['dry-runs', id] }));
      return { kind: 'folder', count: lent.length, newest };
    },
    findings: () =>
      records.all
        .filter(({ confinement, state }) => confinement === 'unconfined' && state === 'on')
        .map(({ root, fallback }) => ({
          problem: `The dry run of ${root} is not confined.`,
          remedy: fallback?.detail ?? '',
        })),
    stop: async () => (await loaded)?.close(),
  };
}
