import type { JSX } from 'preact';
import { Loading } from '../../ui/console/parts/states.tsx';
import type { SessionStatus } from '../../ui/console/session.ts';
import { t } from '../../ui/console/text.ts';
import { LanguagePicker } from '../../ui/language-picker.tsx';

/** What stands in the console's place until the owner is inside. */
export function Gate({ status }: { status: Exclude<SessionStatus, 'inside'> }): JSX.Element {
  return (
    <main class="gate stack">
      <span class="brand">Sharelet</span>
      {status === 'entering' ? (
        <Loading />
      ) : (
        <>
          <div class="card stack" role="status">
            <h1>{t(`gate.${status}.title`)}</h1>
            <p>{t(`gate.${status}.body`)}</p>
            <code class="command" dir="ltr">
              sharelet open
            </code>
            <p class="muted">{t('gate.checkout')}</p>
          </div>
          <LanguagePicker />
        </>
      )}
    </main>
  );
}
