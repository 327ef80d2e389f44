import type { JSX } from 'preact';
import type { Pointer } from '../../../../platform/contract/json.ts';
import { Section } from '../../../../ui/console/parts/page-header.tsx';
import type { InputProblem } from '../../contract/inputs.ts';
import { isInside } from '../share/outline.ts';
import { t } from '../text.ts';
import { InputRow } from './input-row.tsx';
import type { InputsDraft } from './inputs-draft.ts';

interface Props {
  draft: InputsDraft;
  /** What the service says of the rules as they stand, and of having none. */
  problems: InputProblem[];
  problemsByDefault: InputProblem[];
  summons?: { pointer: Pointer };
}

export function InputEditor({ draft, problems, problemsByDefault, summons }: Props): JSX.Element {
  const rows = draft.rows.value;
  const pointers = rows.map(({ input }) => input.pointer);
  const choices = [...problems, ...problemsByDefault].filter(({ code }) => code === 'choice_needed');
  return (
    <Section title={t('inputs.title')} description={t(rows.length > 0 ? 'inputs.about' : 'inputs.none')}>
      {problems
        .filter(({ pointer }) => !pointers.includes(pointer))
        .map(({ message }) => (
          <p key={message} class="notice bad">
            <bdi>{message}</bdi>
          </p>
        ))}
      {rows.length + draft.strays.value.length > 0 && (
        <ul class="input-rows">
          {rows.map((row) => {
            const { pointer } = row.input;
            return (
              <InputRow
                key={pointer}
                draft={row}
                depth={pointers.filter((parent) => parent !== '' && isInside(pointer, parent)).length}
                problem={problems.find((problem) => problem.pointer === pointer)}
                needsChoice={choices.some((problem) => problem.pointer === pointer)}
                summons={summons?.pointer === pointer ? summons : undefined}
              />
            );
          })}
          {draft.strays.value.map(([pointer]) => (
            <li key={pointer} class="input-row">
              <code dir="ltr">{pointer}</code>
              <button
                type="button"
                class="small"
                onClick={() => {
                  draft.strays.value = draft.strays.value.filter(([other]) => other !== pointer);
                }}
              >
                {t('inputs.remove_rule')}
              </button>
            </li>
          ))}
        </ul>
      )}
    </Section>
  );
}
