import type { JSX } from 'preact';
import { Meter } from '../../../../ui/console/parts/meter.tsx';
import type { Link, LinkStatus } from '../../contract/links.ts';
import { t } from '../text.ts';

const tones: Record<LinkStatus, string> = {
  active: 'good',
  paused: 'warn',
  held: 'warn',
  exhausted: 'warn',
  expired: '',
  closed: '',
};

export function isOver({ status }: Link): boolean {
  return status === 'closed' || status === 'expired';
}

export function StatusBadge({ link: { status, toolAvailable } }: { link: Link }): JSX.Element {
  if (status === 'active' && !toolAvailable) return <span class="badge bad">{t('status.unavailable')}</span>;
  return <span class={`badge ${tones[status]}`}>{t(`status.${status}`)}</span>;
}

export function Audience({ link }: { link: Link }): JSX.Element {
  const anyone = t(link.localOnly ? 'links.local' : 'links.anyone');
  if (link.holder === undefined) return <span>{anyone}</span>;
  return (
    <span>
      <bdi class="holder">{link.holder}</bdi>
      {link.localOnly && ` · ${anyone}`}
    </span>
  );
}

export function RunsUsed({ link }: { link: Link }): JSX.Element {
  return (
    <span class="runs-used">
      {t('links.runs', { used: link.runsUsed, limit: link.runsLimit })}
      <Meter used={link.runsUsed} limit={link.runsLimit} />
    </span>
  );
}
