import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { api } from '../../../ui/console/live.ts';
import { ActionButton } from '../../../ui/console/parts/action.tsx';
import { Section } from '../../../ui/console/parts/page-header.tsx';
import { CopyButton } from '../../../ui/copy-button.tsx';
import { formatRelative } from '../../../ui/format.ts';
import { ownerRoutes } from '../contract/routes.ts';
import type { Pairing } from '../contract/tabs.ts';
import { useClock } from './rules/controls.tsx';
import { t } from './text.ts';

/** From nothing to a paired browser. */
export function WalkThrough({ folder }: { folder: string }): JSX.Element {
  const [pairing, setPairing] = useState<Pairing>();
  const now = useClock(pairing?.expiresAt ?? 0);
  return (
    <Section title={t('pair')} description={t('pair.about')}>
      <ol class="walk-through">
        <li>
          <p>{t('pair.open')}</p>
          <Copyable text="chrome://extensions" />
        </li>
        <li>
          <p>{t('pair.load')}</p>
          <Copyable text={folder} />
        </li>
        <li>
          <p>{t('pair.enter')}</p>
          {pairing && pairing.expiresAt > now ? (
            <>
              <Copyable text={pairing.address} />
              <Copyable text={pairing.code} />
              <p class="muted">{t('pair.expires', { when: formatRelative(pairing.expiresAt, now) })}</p>
            </>
          ) : (
            <ActionButton class="primary" action={() => api(ownerRoutes.startPairing).then(setPairing)}>
              {t('pair.code')}
            </ActionButton>
          )}
        </li>
      </ol>
    </Section>
  );
}

function Copyable({ text }: { text: string }): JSX.Element {
  return (
    <div class="row spread">
      <code class="command" dir="ltr">
        {text}
      </code>
      <CopyButton text={text} />
    </div>
  );
}
