import type { JSX } from 'preact';
import { Path } from './path.tsx';
import { t } from './text.ts';

/** Names the commands that an action would end. The request must carry the same list, as `ends`. */
export function EndsCommands({ running }: { running: string[] | undefined }): JSX.Element | null {
  if (!running?.length) return null;
  return (
    <div class="notice warn stack tight">
      <p>{t('ends_commands')}</p>
      {running.map((line) => (
        <Path key={line} path={line} />
      ))}
    </div>
  );
}
