import type { JSX } from 'preact';
import { type BellStatus, type BellSwitch, bellChannels, noticeKinds } from '../contract/bell.ts';
import type english from '../locales/en/bell.json';
import { messages } from '../../../ui/i18n.ts';
import { api, useLive } from '../../../ui/console/live.ts';
import { ActionButton } from '../../../ui/console/parts/action.tsx';
import { OneLineForm } from '../../../ui/console/parts/one-line-form.tsx';
import { Section } from '../../../ui/console/parts/page-header.tsx';
import { SavedSwitch } from '../../../ui/console/parts/saved-switch.tsx';
import { Loaded } from '../../../ui/console/parts/states.tsx';

import './bell.css';

const t = messages<typeof english>('bell');

export function BellSettings(): JSX.Element {
  const bell = useLive<BellStatus>('bell', '/bell');
  return (
    <Section title={t('heading')} description={t('about')}>
      <Loaded live={bell}>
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
              save={(address, seen) => api('PATCH', '/bell', { webhook: address || null, seen })}
            />
            {Object.entries(failures).map(([channel, cause]) => (
              <p key={channel} class="notice warn">
                {t('failed', { channel: t(channel as BellSwitch) })} <bdi>{cause}</bdi>
              </p>
            ))}
            <div class="row">
              <ActionButton action={() => api('POST', '/bell/test')}>{t('test')}</ActionButton>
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
          save={(isOn) => api('PATCH', '/bell', { [isOn ? 'unmute' : 'mute']: [name] })}
        >
          {t(name)}
        </SavedSwitch>
      ))}
    </fieldset>
  );
}
