import type { JSX } from 'preact';
import type { InputOutline } from '../../contract/inputs.ts';
import { t } from '../text.ts';
import { inputName } from './outline.ts';

export function LeftOutNote({ inputs }: { inputs: InputOutline[] }): JSX.Element | null {
  if (inputs.length === 0) return null;
  return (
    <div class="notice left-out">
      {t('inputs.left_out')}
      <ul>
        {inputs.map((input) => (
          <li key={input.pointer} class="badge">
            <bdi>{inputName(input)}</bdi>
          </li>
        ))}
      </ul>
    </div>
  );
}
