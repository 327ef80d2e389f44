import { useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import type { RequestOf } from '../../../platform/contract/route.ts';
import { api } from '../../../ui/console/live.ts';
import { ActionButton } from '../../../ui/console/parts/action.tsx';
import { ConfirmDialog } from '../../../ui/console/parts/dialog.tsx';
import { usePrompt } from '../../../ui/console/parts/prompt.tsx';
import { Switch } from '../../../ui/console/parts/switch.tsx';
import type { DryRun } from '../contract/dry-runs.ts';
import { dryRunRoutes } from '../contract/routes.ts';
import { Path } from './path.tsx';
import { t } from './text.ts';

type VerifyRequest = RequestOf<typeof dryRunRoutes.verify>['body'];

/** The banner for the latest verdict, which counts only while `version` is the one that it ended on. */
export function Verify({ dryRun, version }: { dryRun: DryRun; version: string }): JSX.Element {
  const { id, root, state, verify, verdict } = dryRun;
  const { ask, prompt } = usePrompt();
  if (!verify) return <p class="muted">{t('verify.unset')}</p>;

  const run = async () => {
    const body = verify.approved
      ? {}
      : await ask<VerifyRequest>((answer) => <Approve root={root} command={verify.command} answer={answer} />);
    if (body) await api(dryRunRoutes.verify, { params: { id }, body });
  };
  const isCurrent = verdict?.version === version && verdict.command === verify.command;
  const status = verify.running ? 'running' : !verdict ? 'never' : isCurrent ? verdict.outcome : 'stale';
  const tone = { running: '', never: '', stale: 'warn', passed: 'good', failed: 'bad', timed_out: 'bad' }[status];
  return (
    <div class={`notice with-action verdict ${tone}`}>
      <p role="status">
        <strong>{t(`verify.${status}`, { code: verdict?.exitCode ?? 0 })}</strong> <Path path={verify.command} />
      </p>
      <ActionButton class="small" disabled={state === 'off'} action={run}>
        {t('verify')}
      </ActionButton>
      {verdict?.log && !verify.running && (
        <details>
          <summary>{t('verify.log')}</summary>
          <pre dir="ltr">{verdict.log}</pre>
        </details>
      )}
      {prompt}
    </div>
  );
}

interface ApproveProps {
  root: string;
  command: string;
  answer(request?: VerifyRequest): void;
}

function Approve({ root, command, answer }: ApproveProps): JSX.Element {
  const remember = useSignal(false);
  return (
    <ConfirmDialog
      title={t('verify.approve')}
      confirmLabel={t('verify.run')}
      action={async () => answer({ approve: command, remember: remember.value })}
      onClose={answer}
    >
      <Path path={root} />
      <div class="command">
        <Path path={command} />
      </div>
      <Switch value={remember}>{t('verify.remember')}</Switch>
    </ConfirmDialog>
  );
}
