import { useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { limits } from '../../../protocol/limits.ts';
import { nameFault } from '../../../protocol/secret-values.ts';
import { type SecretChange, type SecretView, secretLimits, secretPath } from '../../../protocol/secrets.ts';
import { SecretField } from '../../ui/secret-field.tsx';
import { api } from '../live.ts';
import { FormDialog } from '../parts/dialog.tsx';
import { Switch } from '../parts/switch.tsx';
import { type Reading, typed, typedDuration, typedText, unitSeconds } from '../parts/typed.ts';
import { DurationField, TypedField } from '../parts/typed-field.tsx';
import { t } from './text.ts';

interface Props {
  /** The one whose rules change. Without it, a new one is added. */
  secret?: SecretView;
  taken?: string[];
  onClose(): void;
}

export function SecretDialog({ secret, taken = [], onClose }: Props): JSX.Element {
  const value = useSignal('');
  const wasExpiring = Boolean(secret?.expiresAt);
  const expires = useSignal(wasExpiring);
  const askEachUse = useSignal(secret?.askEachUse ?? false);
  const listed = useSignal(secret?.listed ?? true);
  const { name, username, hosts, life, startingLife } = useMemo(() => {
    const startingLife = secondsLeft(secret);
    return {
      name: typed(secret?.name ?? '', (text) => readName(text, taken)),
      username: typedText(secret?.username ?? '', { optional: true, maxLength: secretLimits.usernameLength }),
      hosts: typed(
        secret?.hosts.join(', ') ?? '',
        (text) => ({ value: text.split(/[\s,;，、،]+/).filter(Boolean) }),
        true,
      ),
      life: typedDuration(startingLife ?? 7 * unitSeconds.days, limits.maxLifeSeconds),
      startingLife,
    };
  }, []);

  async function save(): Promise<void> {
    const lifeSeconds = expires.value ? life.reading.value.value : null;
    const change: SecretChange = {
      username: username.reading.value.value ?? null,
      hosts: hosts.reading.value.value ?? [],
      // What is shown is rounded, so saving it untouched would move the expiry.
      lifeSeconds: lifeSeconds === startingLife ? undefined : lifeSeconds,
      askEachUse: askEachUse.value,
      listed: listed.value,
    };
    if (secret) await api('PATCH', secretPath(secret.name), change);
    else await api('PUT', secretPath(name.reading.value.value ?? ''), { ...change, value: value.value });
    onClose();
  }

  return (
    <FormDialog
      title={secret ? `${t('edit')}: ${secret.name}` : t('add')}
      submitLabel={t('save')}
      action={save}
      onClose={onClose}
    >
      {!secret && <TypedField label={t('name')} value={name} kind="code" placeholder="DEPLOY_TOKEN" autofocus />}
      {!secret && <SecretField value={value} />}
      <TypedField label={t('hosts')} hint={t('hosts.hint')} value={hosts} kind="code" placeholder="api.example.com" />
      <TypedField label={t('username')} value={username} kind="code" />
      <Switch value={listed}>{t('listed')}</Switch>
      <Switch value={askEachUse}>{t('ask')}</Switch>
      <Switch value={expires}>{t('ends')}</Switch>
      {expires.value && <DurationField label={t('life')} value={life} />}
    </FormDialog>
  );
}

export function RotateDialog({ name, onClose }: { name: string; onClose(): void }): JSX.Element {
  const value = useSignal('');
  const save = (): Promise<void> => api('PUT', secretPath(name), { value: value.value }).then(onClose);
  return (
    <FormDialog title={`${t('rotate')}: ${name}`} submitLabel={t('save')} action={save} onClose={onClose}>
      <SecretField value={value} autofocus />
    </FormDialog>
  );
}

function readName(text: string, taken: string[]): Reading<string> {
  const fault = nameFault(text) ?? (taken.includes(text) ? 'taken' : undefined);
  return fault ? { fault: t(`name.${fault}`) } : { value: text };
}

/** Rounded up to its largest unit. An expired secret shows a new term, which saving then starts. */
function secondsLeft(secret: SecretView | undefined): number | undefined {
  const seconds = ((secret?.expiresAt ?? 0) - Date.now()) / 1000;
  const unit = [unitSeconds.days, unitSeconds.hours].find((size) => seconds > size) ?? unitSeconds.minutes;
  return seconds > 0 ? Math.ceil(seconds / unit) * unit : undefined;
}
