import type { Feature } from '../../platform/feature.ts';
import { LOANS_SHOWN } from '../../platform/overview/contract/overview.ts';
import type { Platform } from '../../platform/platform.ts';
import { dryRunTools } from './agent-tools.ts';
import { openAsking } from './asking.ts';
import type { DryRuns } from './dry-runs.ts';
import { dryRunsInHermes } from './hermes/index.ts';
import { noteRoutes } from './notes/routes.ts';
import { openRecords } from './records.ts';
import { agentRoutes, ownerRoutes } from './routes.ts';
import { judgementsOf } from './signing.ts';

export function createFeature(platform: Platform<'approvals' | 'vault' | 'hermes'>): Feature {
  const { vault: secrets, hermes } = platform;
  const records = openRecords(platform);
  let loaded: Promise<DryRuns> | undefined;
  const dryRuns = (): Promise<DryRuns> => {
    loaded ??= import('./dry-runs.ts').then(({ DryRuns }) => new DryRuns({ platform, records, secrets }));
    return loaded;
  };
  const asking = openAsking(platform, dryRuns);
  const tools = dryRunTools(dryRuns, asking);
  const hidden = (): string[] => [hermes.home() ?? []].flat();
  const inHermes = dryRunsInHermes(platform, records, { dryRuns, asking, hidden, mask: secrets.mask });
  return {
    async prepare() {
      if (records.all.length > 0) await (await dryRuns()).recover();
    },
    ownerRoutes(app) {
      const judgements = judgementsOf(platform, dryRuns, records);
      ownerRoutes(app, dryRuns, records, judgements);
      noteRoutes(app, platform, dryRuns, { secrets, hermes: hermes.processes }, judgements);
    },
    agentRoutes(app) {
      agentRoutes(app, dryRuns, records, asking);
      inHermes.routes(app);
    },
    guards: inHermes.guards,
    hermes: inHermes.part,
    agentTools: () => tools,
    loans() {
      const lent = records.all.filter(({ state }) => state === 'on').reverse();
      const newest = lent
        .slice(0, LOANS_SHOWN)
        .map(({ id, root, agent }) => ({ name: root, holder: agent?.name, page: ['dry-runs', id] }));
      return { kind: 'folder', heading: 'Dry runs', count: lent.length, newest };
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
