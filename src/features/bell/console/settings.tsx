import type { JSX } from 'preact';
import { noticeKinds } from '../../../platform/contract/notices.ts';
import { api, useLive } from '../../../ui/console/live.ts';
import { ActionButton } from '../../../ui/console/parts/action.tsx';
import { OneLineForm } from '../../../ui/console/parts/one-line-form.tsx';
import { Section } from '../../../ui/console/parts/page-header.tsx';
import { SavedSwitch } from '../../../ui/console/parts/saved-switch.tsx';
import { Loaded } from '../../../ui/console/parts/states.tsx';
import { messages } from '../../../ui/i18n.ts';
import { type BellSwitch, bellChannels } from '../contract/bell.ts';
import { bell } from '../contract/routes.ts';
import type english from '../locales/en/bell.json';

import './bell.css';

const t = messages<typeof english>('bell');

export function BellSettings(): JSX.Element {
  const live = useLive(bell.status);
  return (
    <Section title={t('heading')} description={t('about')}>
      <Loaded live={live}>
        {({ muted, webhook, failures }) => (
          <>
            <div class="bell-switches">
              <Switches
                legend={t('how')}
                names={bellChannels.filter((name) => webhook || name !== 'webhook')}
                muted={muted}
              />
              <Switches legend={t('when')} names={noticeKinds} muted={muted} />
            </div>
            <OneLineForm
              label={t('address')}
              hint={t('address.hint')}
              button={t('save')}
              saved={{ name: 'webhook', text: webhook }}
              save={(address, seen) => api(bell.change, { body: { webhook: address || null, seen } })}
            />
            {Object.entries(failures).map(([channel, cause]) => (
              <p key={channel} class="notice warn">
                {t('failed', { channel: t(channel as BellSwitch) })} <bdi>{cause}</bdi>
              </p>
            ))}
            <div class="row">
              <ActionButton action={() => api(bell.test)}>{t('test')}</ActionButton>
            </div>
          </>
        )}
      </Loaded>
    </Section>
  );
}

function Switches({
  legend,
  names,
  muted,
}: {
  legend: string;
  names: readonly BellSwitch[];
  muted: BellSwitch[];
}): JSX.Element {
  return (
    <fieldset class="stack">
      <legend>{legend}</legend>
      {names.map((name) => (
        <SavedSwitch
          key={name}
          checked={!muted.includes(name)}
          save={(isOn) => api(bell.change, { body: { [isOn ? 'unmute' : 'mute']: [name] } })}
        >
          {t(name)}
        </SavedSwitch>
      ))}
    </fieldset>
  );
}
