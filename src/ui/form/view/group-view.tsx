import type { VNode } from 'preact';
import type { Group } from '../model/group.ts';
import { AddButton, MoreButton, RemoveButton } from './buttons.tsx';
import type { ControlProps } from './props.ts';
import { t } from './wording.ts';

export function GroupView({ field, control, label, FieldView }: ControlProps<Group>): VNode {
  const { members, entries } = control;
  const folded = field.folds();
  const shown = members.value.filter((member) => !member.isConstant && !folded.includes(member));
  const unfolded = field.unfolded.value;
  const filled = unfolded ? 0 : folded.filter((member) => member.filled.value).length;
  // One keyed list, so that a member keeps its focus when a condition moves it.
  const parts = [
    ...shown.map((member) => <FieldView key={`/${member.key}`} field={member} />),
    folded.length > 0 && (
      <MoreButton
        key="more"
        field={field}
        text={t(filled ? 'moreOptionsFilled' : 'moreOptions', { count: folded.length, filled })}
      />
    ),
    ...(unfolded ? folded : []).map((member) => <FieldView key={`/${member.key}`} field={member} folded />),
  ];
  return (
    <div class="parts">
      {parts}
      {entries.value.map((entry) => (
        <div key={entry} class="item entry">
          <div class="parts">
            <FieldView field={entry.name} label={t('name')} />
            <FieldView field={entry.value} label={t('value')} />
          </div>
          <RemoveButton
            label={label}
            remove={() => (entries.value = entries.value.filter((other) => other !== entry))}
          />
        </div>
      ))}
      {control.extras && (folded.length === 0 || unfolded) && (
        <AddButton label={label} text={t('addEntry')} add={() => control.add()} />
      )}
    </div>
  );
}
