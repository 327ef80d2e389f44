import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { messages } from './i18n.ts';
import type common from './locales/en/common.json';

const t = messages<typeof common>('common');

interface Props {
  /** A function, where the text is costly to make. */
  text: string | (() => string);
  /** "Copy" unless given. */
  label?: string;
  class?: string;
}

export function CopyButton({ text, label, class: classes = 'small' }: Props): JSX.Element {
  const [outcome, setOutcome] = useState<'copied' | 'copyFailed'>();
  useEffect(() => {
    if (!outcome) return undefined;
    const timer = setTimeout(() => setOutcome(undefined), 2000);
    return () => clearTimeout(timer);
  }, [outcome]);

  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(typeof text === 'string' ? text : text());
      setOutcome('copied');
    } catch {
      setOutcome('copyFailed');
    }
  }

  return (
    <button type="button" class={classes} aria-live="polite" onClick={copy}>
      {outcome ? t(outcome) : (label ?? t('copy'))}
    </button>
  );
}
