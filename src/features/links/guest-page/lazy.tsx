import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { backoff, pause } from './waiting.ts';
import { t } from './words.ts';

interface Props<Module> {
  load(): Promise<Module>;
  children(module: Module): ComponentChildren;
}

/** Renders with code that the first load leaves out. */
export function Lazy<Module>({ load, children }: Props<Module>): JSX.Element {
  const [module, setModule] = useState<Module>();
  const [failures, setFailures] = useState(0);
  useEffect(() => {
    load().then(setModule, () => pause(backoff(failures)).then(() => setFailures(failures + 1)));
  }, [failures]);

  if (module) return <>{children(module)}</>;
  if (failures === 0) return <p class="muted">{t('loading')}</p>;
  // Some browsers never retry a failed import, and an updated service no longer has the old files.
  return (
    <div class="row">
      <p class="muted">{t('partMissing')}</p>
      <button type="button" class="small" onClick={() => location.reload()}>
        {t('reload')}
      </button>
    </div>
  );
}
