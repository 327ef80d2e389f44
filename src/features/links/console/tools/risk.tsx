import type { JSX } from 'preact';
import { hrefOf } from '../../../../ui/console/route.ts';
import type { ListedTool } from '../../contract/links.ts';
import { t } from '../text.ts';

const riskTones = { 'read-only': 'good', confirm: 'warn', destructive: 'bad' } as const;

export function RiskBadge({ tool: { risk } }: { tool: ListedTool }): JSX.Element {
  return <span class={`badge ${riskTones[risk]}`}>{t(`risk.${risk}`)}</span>;
}

/** Why the tool cannot be shared, and where that can be mended. */
export function Obstacle({ tool: { obstacle, reason } }: { tool: ListedTool }): JSX.Element | null {
  if (!obstacle) return null;
  return (
    <p class="obstacle">
      {t(`obstacle.${obstacle}`)} {obstacle === 'unsupported' && <bdi>{reason}</bdi>}
      {obstacle === 'held' && <a href={hrefOf('tools', 'review')}>{t('review.open')}</a>}
      {obstacle === 'needs_setup' && <a href={hrefOf('settings')}>{t('nav.settings')}</a>}
    </p>
  );
}
