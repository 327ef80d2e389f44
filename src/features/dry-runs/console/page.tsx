import type { JSX } from 'preact';
import { useLive } from '../../../ui/console/live.ts';
import { Loaded } from '../../../ui/console/parts/states.tsx';
import { route } from '../../../ui/console/route.ts';
import { dryRunRoutes } from '../contract/routes.ts';
import { DryRunList } from './list.tsx';
import { Review } from './review.tsx';
import './dry-runs.css';

export function DryRunsPage(): JSX.Element {
  const [id] = route.value.path;
  const live = useLive(dryRunRoutes.list);
  return (
    <Loaded live={live}>
      {(dryRuns) => {
        const open = dryRuns.find((dryRun) => dryRun.id === id);
        return open ? <Review key={id} dryRun={open} /> : <DryRunList dryRuns={dryRuns} reload={live.reload} />;
      }}
    </Loaded>
  );
}
