import type { JSX } from 'preact';
import { useId, useState } from 'preact/hooks';
import { listed } from '../../contract/sites.ts';
import { Problem, type Translate, useAttempt } from './controls.tsx';

interface Props {
  t: Translate;
  label: string;
  hint: string;
  button: string;
  entries: { name: string; note?: string }[];
  add(typed: string[]): Promise<unknown>;
  remove(name: string): void;
}

/** A list of sites, and a field that takes one or several more. */
export function SiteList({ t, label, hint, button, entries, add, remove }: Props): JSX.Element {
  const id = useId();
  const [typed, setTyped] = useState('');
  const { attempt, problem } = useAttempt();
  return (
    <form
      className="stack tight"
      onSubmit={async (event) => {
        event.preventDefault();
        if (await attempt(add(listed(typed)))) setTyped('');
      }}
    >
      <div className="setting">
        <label htmlFor={id}>{label}</label>
        <div className="one-line">
          <input
            id={id}
            type="text"
            dir="ltr"
            required
            autoComplete="off"
            placeholder="example.com"
            aria-describedby={`${id}-hint`}
            value={typed}
            onInput={({ currentTarget }) => setTyped(currentTarget.value)}
          />
          <button type="submit">{button}</button>
        </div>
        <p id={`${id}-hint`} className="muted">
          {hint}
        </p>
      </div>
      <Problem t={t} problem={problem} />
      {entries.length > 0 && (
        <ul className="rows sites">
          {entries.map(({ name, note }) => (
            <li key={name} className="row spread">
              <bdi>{name}</bdi>
              {note && <span className="badge">{note}</span>}
              <button
                type="button"
                className="small"
                aria-label={`${t('remove')}: ${name}`}
                onClick={() => remove(name)}
              >
                {t('remove')}
              </button>
            </li>
          ))}
        </ul>
      )}
    </form>
  );
}
