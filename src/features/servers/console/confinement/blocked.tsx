import type { JSX } from 'preact';
import { ActionButton } from '../../../../ui/console/parts/action.tsx';
import type { Blocked } from '../../contract/confinement.ts';
import type { ServerView } from '../../contract/servers.ts';
import { WithPlaces } from './place.tsx';
import { changeAllowances } from './server.ts';
import { t } from './text.ts';

type Caution = 'guest' | 'sensitive' | 'offline';

/** What confinement has kept from a server, grouped by whether one click may allow it, and if not by why. */
export function BlockedNotice({ server }: { server: ServerView }): JSX.Element | null {
  const { name, blocked = [] } = server;
  if (blocked.length === 0) return null;
  const groups = ([undefined, 'offline', 'sensitive', 'guest'] as const)
    .map((caution) => ({ caution, entries: blocked.filter((entry) => cautionOn(entry, server) === caution) }))
    .filter(({ entries }) => entries.length > 0);
  return (
    <div class="notice confinement-notice neutral">
      <strong>{t('blocked')}</strong>
      {groups.map(({ caution, entries }) => (
        <div key={caution ?? 'offered'} class="stack tight">
          <ul class="places">
            {entries.map(({ kind, target, during }) => (
              <li key={target}>
                <span>
                  <WithPlaces word={(slot) => t(`blocked.${kind}`, { target: slot(target) })} />{' '}
                  <span class="muted">· {t(`blocked.${during}`)}</span>
                </span>
                {!caution && (
                  <ActionButton
                    class="small"
                    aria-label={`${t('allow')}: ${target}`}
                    action={() => changeAllowances(name, { add: { [kind]: [target] } })}
                  >
                    {t('allow')}
                  </ActionButton>
                )}
              </li>
            ))}
          </ul>
          <p class="muted">{t(caution ? `caution.${caution}` : 'restarts')}</p>
        </div>
      ))}
    </div>
  );
}

function cautionOn({ kind, during, isOffered }: Blocked, { allowances }: ServerView): Caution | undefined {
  if (!isOffered) return during === 'run' ? 'guest' : 'sensitive';
  return kind === 'hosts' && allowances?.network === 'none' ? 'offline' : undefined;
}
