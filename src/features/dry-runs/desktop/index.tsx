/** @jsxImportSource react */
import { Button } from '@hermes/plugin-sdk';
import type { ReactNode } from 'react';
import { type DesktopPart, messages, type SectionProps } from '../../../ui/desktop/app.ts';
import { usePolled } from '../../../ui/desktop/use-polled.ts';
import { dryRunRoutes } from '../contract/routes.ts';
import type english from '../locales/en/desktop-dry-runs.json';

const t = messages<typeof english>('desktop-dry-runs');

const dryRuns: DesktopPart = { Section: DryRuns };

/** It only opens the review. The agent can reach this pane's routes, so nothing is applied from here. */
function DryRuns({ openConsole }: SectionProps): ReactNode {
  const dryRuns = usePolled(dryRunRoutes.list).value ?? [];
  if (dryRuns.length === 0) return null;
  const review = (id: string) => () => openConsole(`/dry-runs/${id}`);
  return (
    <section style={{ display: 'grid', gap: 6 }}>
      <h2 style={{ fontSize: 'inherit', fontWeight: 600, margin: 0 }}>{t('heading')}</h2>
      {dryRuns.map(({ id, root, state, confinement }) => (
        <div key={id} style={{ display: 'flex', gap: 8, alignItems: 'center', justifyContent: 'space-between' }}>
          <div style={{ overflowWrap: 'anywhere' }}>
            <bdi dir="ltr">{root}</bdi>
            <p style={{ color: 'var(--ui-text-tertiary)', margin: 0 }}>
              {t('status', { status: state === 'off' ? state : confinement })}
            </p>
          </div>
          <Button size="sm" variant="outline" aria-label={`${t('review')}: ${root}`} onClick={review(id)}>
            {t('review')}
          </Button>
        </div>
      ))}
    </section>
  );
}

export default dryRuns;
