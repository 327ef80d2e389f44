import type { JSX } from 'preact';
import { api, useLive } from '../../../ui/console/live.ts';
import { ActionButton } from '../../../ui/console/parts/action.tsx';
import { OneLineForm } from '../../../ui/console/parts/one-line-form.tsx';
import { Section } from '../../../ui/console/parts/page-header.tsx';
import { Revealed } from '../../../ui/console/parts/revealed.tsx';
import { Loaded } from '../../../ui/console/parts/states.tsx';
import { messages } from '../../../ui/i18n.ts';
import { gatedTools } from '../contract/routes.ts';
import type english from '../locales/en/agents.json';

const t = messages<typeof english>('agents');

export function GatedTools(): JSX.Element {
  const gated = useLive(gatedTools.list);
  return (
    <Section title={t('gated')} description={t('gated.about')}>
      <Loaded live={gated}>
        {(names) =>
          names.map((name) => (
            <div key={name} class="row named-row">
              <code>
                <Revealed text={name} />
              </code>
              <ActionButton
                class="small"
                aria-label={`${t('remove')}: ${name}`}
                action={() => api(gatedTools.remove, { body: { name } })}
              >
                {t('remove')}
              </ActionButton>
            </div>
          ))
        }
      </Loaded>
      <OneLineForm
        label={t('gated.name')}
        hint={t('gated.hint')}
        button={t('add')}
        save={(name) => api(gatedTools.add, { body: { name } })}
      />
    </Section>
  );
}
