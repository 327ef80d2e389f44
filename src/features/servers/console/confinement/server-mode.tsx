import type { JSX } from 'preact';
import type { ServerView } from '../../contract/servers.ts';
import { t } from './text.ts';

/** How a guest's run on a server is made. */
export function ServerMode({ server }: { server: ServerView }): JSX.Element {
  const mode = modeOf(server);
  return (
    <p class="muted">
      {t('runs')} <span class={mode === 'unconfined' ? 'badge warn' : 'badge'}>{t(`mode.${mode}`)}</span>
    </p>
  );
}

function modeOf({ confinement, source, hold }: ServerView): ServerView['confinement'] | 'bundled' | 'refused' {
  if (confinement !== 'unconfined') return confinement;
  if (source === 'pack') return 'bundled';
  return hold ? 'refused' : 'unconfined';
}
