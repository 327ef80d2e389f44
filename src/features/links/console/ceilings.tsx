import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { CeilingName } from '../../../platform/contract/limits.ts';
import { api, useLive } from '../../../ui/console/live.ts';
import { FormDialog } from '../../../ui/console/parts/dialog.tsx';
import { useEdit, valueText } from '../../../ui/console/parts/edit.ts';
import { Meter } from '../../../ui/console/parts/meter.tsx';
import { Section } from '../../../ui/console/parts/page-header.tsx';
import { Loaded } from '../../../ui/console/parts/states.tsx';
import { typedNumber } from '../../../ui/console/parts/typed.ts';
import { TypedField } from '../../../ui/console/parts/typed-field.tsx';
import { ceilingRoutes } from '../contract/routes.ts';
import { t } from './text.ts';

export function CeilingSettings(): JSX.Element {
  const live = useLive(ceilingRoutes.list);
  const [changing, setChanging] = useState<CeilingName>();
  return (
    <Section title={t('ceiling.title')} description={t('ceiling.about')}>
      <Loaded live={live}>
        {(ceilings) => (
          <dl class="facts">
            {(['execution', 'generation'] as const).map((name) => (
              <div key={name}>
                <dt>{t(`ceiling.${name}`)}</dt>
                <dd>
                  <span class="runs-used">
                    {t('links.runs', ceilings[name])}
                    <Meter {...ceilings[name]} />
                  </span>
                  <button type="button" class="small" onClick={() => setChanging(name)}>
                    {t('ceiling.change')} <span class="visually-hidden">{t(`ceiling.${name}`)}</span>
                  </button>
                </dd>
              </div>
            ))}
          </dl>
        )}
      </Loaded>
      {changing && live.data && (
        <ChangeCeiling name={changing} {...live.data[changing]} onClose={() => setChanging(undefined)} />
      )}
    </Section>
  );
}

interface ChangeProps {
  name: CeilingName;
  used: number;
  limit: number;
  onClose(): void;
}

function ChangeCeiling({ name, used, limit, onClose }: ChangeProps): JSX.Element {
  const typed = useMemo(() => typedNumber(limit, { min: 0 }), []);
  const edit = useEdit({
    saved: { limit },
    describe: (_name, now) => ({ label: t('ceiling.limit'), now: valueText(now) }),
  });
  async function save(): Promise<void> {
    await edit({ limit: typed.reading.value.value }, async (changed, seen) => {
      if (typeof changed.limit === 'number')
        await api(ceilingRoutes.set, { params: { name }, body: { limit: changed.limit, seen } });
    });
    onClose();
  }
  return (
    <FormDialog title={t(`ceiling.${name}`)} submitLabel={t('save')} action={save} onClose={onClose}>
      <TypedField
        kind="number"
        label={t('ceiling.limit')}
        hint={t('ceiling.limit.hint', { used })}
        value={typed}
        autofocus
      />
    </FormDialog>
  );
}
