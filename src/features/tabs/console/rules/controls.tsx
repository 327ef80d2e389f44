// The components in this folder are also built against React, for Hermes Desktop. They use only what both have.
import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useId, useState } from 'preact/hooks';
import { messageOf } from '../../../../platform/contract/errors.ts';
import type english from '../../locales/en/tab-rules.json';

export type RuleMessages = typeof english;
export type Translate = (key: keyof RuleMessages, values?: Record<string, string | number>) => string;

/** The present time, which moves on each second until `end`. */
export function useClock(end: number): number {
  const [, tick] = useState(0);
  const now = Date.now();
  useEffect(() => {
    if (now >= end) return undefined;
    const timer = setTimeout(() => tick(now), 1000);
    return () => clearTimeout(timer);
  });
  return now;
}

/** `attempt` resolves to whether the deed worked, and `problem` says why the last one did not. */
export function useAttempt(): { attempt(deed: Promise<unknown>): Promise<boolean>; problem?: string } {
  const [{ problem }, setState] = useState<{ problem?: string }>({});
  async function attempt(deed: Promise<unknown>): Promise<boolean> {
    const state: { problem?: string } = await deed.then(
      () => ({}),
      (error) => ({ problem: messageOf(error) }),
    );
    // Always a new object, so that a box which was not saved is drawn again as it is.
    setState(state);
    return state.problem === undefined;
  }
  return { attempt, problem };
}

export function Problem({ t, problem }: { t: Translate; problem?: string }): JSX.Element | null {
  if (problem === undefined) return null;
  return (
    <p className="notice bad" role="alert">
      {t('failed')} <bdi>{problem}</bdi>
    </p>
  );
}

export function Card({
  title,
  about,
  children,
}: {
  title: string;
  about?: string;
  children: ComponentChildren;
}): JSX.Element {
  const id = useId();
  return (
    <section className="card stack" aria-labelledby={id}>
      <div className="section-header">
        <h2 id={id}>{title}</h2>
        {about && <p className="muted">{about}</p>}
      </div>
      {children}
    </section>
  );
}

interface ChoiceProps {
  /** Makes it one of a set of radio buttons. */
  group?: string;
  label: string;
  hint?: string;
  checked: boolean;
  change(checked: boolean): void;
}

export function Choice({ group, label, hint, checked, change }: ChoiceProps): JSX.Element {
  return (
    <label className="switch">
      <input
        type={(group ? 'radio' : 'checkbox') as 'checkbox'}
        name={group}
        checked={checked}
        onChange={({ currentTarget }) => change(currentTarget.checked)}
      />
      <span>
        {label}
        {hint && <span className="muted aside">{hint}</span>}
      </span>
    </label>
  );
}
