import { signal } from '@preact/signals';
import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { FormDialog } from '../../../ui/console/parts/dialog.tsx';
import { Switch } from '../../../ui/console/parts/switch.tsx';
import { typedDuration, typedNumber } from '../../../ui/console/parts/typed.ts';
import { DurationField, TypedField } from '../../../ui/console/parts/typed-field.tsx';
import { formatDuration, formatNumber } from '../../../ui/format.ts';
import type { Json, JsonObject } from '../../contract/json.ts';
import type { Approval } from '../contract/approvals.ts';
import { Value } from './entries.tsx';
import { isDuration, labelOf, t } from './words.ts';

interface Control {
  name: string;
  read(): Json | undefined;
  View(): JSX.Element;
}

/** The entries that have room to be tightened. */
export function narrowableOf({ narrowable, action }: Approval): string[] {
  return narrowable.filter((name) => {
    const value = action[name];
    return value === true || (typeof value === 'number' ? value > 1 : Array.isArray(value) && value.length > 1);
  });
}

interface Props {
  approval: Approval;
  approve(narrow: JsonObject): Promise<void>;
  onClose(): void;
}

export function NarrowDialog({ approval, approve, onClose }: Props): JSX.Element {
  const controls = useMemo(() => narrowableOf(approval).map((name) => controlFor(approval, name)), []);
  const submit = (): Promise<void> =>
    approve(Object.fromEntries(controls.map(({ name, read }) => [name, read() as Json])));
  return (
    <FormDialog title={t('narrow.title')} submitLabel={t('approve')} action={submit} onClose={onClose}>
      {controls.map(({ name, View }) => (
        <View key={name} />
      ))}
    </FormDialog>
  );
}

function controlFor({ kind, action }: Approval, name: string): Control {
  const asked = action[name];
  const label = labelOf(kind, name);
  if (typeof asked === 'number' && isDuration(name) && asked % 60 === 0) {
    const value = typedDuration(asked, asked);
    const hint = t('narrow.most', { value: formatDuration(asked) });
    return { name, read: () => value.reading.value.value, View: () => <DurationField {...{ label, hint, value }} /> };
  }
  if (typeof asked === 'number') {
    const value = typedNumber(asked, { min: 1, max: asked });
    const hint = t('narrow.most', { value: isDuration(name) ? formatDuration(asked, 'second') : formatNumber(asked) });
    const View = (): JSX.Element => <TypedField kind="number" {...{ label, hint, value }} />;
    return { name, read: () => value.reading.value.value, View };
  }
  if (!Array.isArray(asked)) {
    const kept = signal(true);
    return { name, read: () => kept.value, View: () => <Switch value={kept}>{label}</Switch> };
  }
  const items = asked.map((value) => ({ value, kept: signal(true) }));
  const read = (): Json[] => items.filter(({ kept }) => kept.value).map(({ value }) => value);
  const View = (): JSX.Element => (
    <fieldset class="stack tight kept-items">
      <legend>{label}</legend>
      {items.map(({ value, kept }, index) => (
        <Switch key={index} value={kept} disabled={kept.value && read().length === 1}>
          <Value kind={kind} name={name} value={value} />
        </Switch>
      ))}
    </fieldset>
  );
  return { name, read, View };
}
