import { useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { movedIn } from '../../../platform/contract/edits.ts';
import type { Json } from '../../../platform/contract/json.ts';
import { limits } from '../../../platform/contract/limits.ts';
import type { RequestOf } from '../../../platform/contract/route.ts';
import { api } from '../../../ui/console/live.ts';
import { FormDialog } from '../../../ui/console/parts/dialog.tsx';
import { type MovedPart, useEdit, valueText } from '../../../ui/console/parts/edit.ts';
import { Switch } from '../../../ui/console/parts/switch.tsx';
import { type Reading, typed, typedDuration, typedText, unitSeconds } from '../../../ui/console/parts/typed.ts';
import { DurationField, TypedField } from '../../../ui/console/parts/typed-field.tsx';
import { formatDateTime } from '../../../ui/format.ts';
import { nameFault } from '../contract/names.ts';
import { secretRoutes } from '../contract/routes.ts';
import { hasExpired, type SecretView, secretLimits } from '../contract/secrets.ts';
import { SecretField } from '../entry-page/secret-field.tsx';
import { t } from './text.ts';

interface Props {
  /** The one whose rules change. Without it, a new one is added. */
  secret?: SecretView;
  taken?: string[];
  onClose(): void;
}

export function SecretDialog({ secret, taken = [], onClose }: Props): JSX.Element {
  const value = useSignal('');
  const expires = useSignal(Boolean(secret?.expiresAt));
  const renews = useSignal(false);
  const askEachUse = useSignal(secret?.askEachUse ?? false);
  const listed = useSignal(secret?.listed ?? true);
  const { name, username, hosts, life, startingLife, startingEnd, hadExpired } = useMemo(() => {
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
      startingEnd: secret?.expiresAt,
      hadExpired: Boolean(secret?.expiresAt) && startingLife === undefined,
    };
  }, []);

  const staysExpired = hadExpired && !renews.value;
  const edit = useEdit({ saved: { ...secret }, describe: describePart });

  async function save(): Promise<void> {
    const lifeSeconds = expires.value ? life.reading.value.value : null;
    const rules = {
      username: username.reading.value.value ?? null,
      hosts: hosts.reading.value.value ?? [],
      askEachUse: askEachUse.value,
      listed: listed.value,
    };
    if (secret) {
      // What is shown is rounded, so saving it untouched would move the expiry.
      const end =
        staysExpired || lifeSeconds === startingLife ? startingEnd : lifeSeconds && Date.now() + lifeSeconds * 1000;
      await edit({ ...rules, expiresAt: end }, ({ expiresAt, ...changed }, seen) =>
        api(secretRoutes.edit, {
          params: { name: secret.name },
          body: { ...changed, ...(expiresAt !== undefined && { lifeSeconds }), seen },
        }),
      );
    } else await add(name.reading.value.value ?? '', { ...rules, lifeSeconds, value: value.value });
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
      {hadExpired && <Switch value={renews}>{t('renew')}</Switch>}
      {!staysExpired && <Switch value={expires}>{t('ends')}</Switch>}
      {!staysExpired && expires.value && <DurationField label={t('life')} value={life} />}
    </FormDialog>
  );
}

/** Never replaces a secret of that name which was added while the dialog was open. */
async function add(name: string, secret: RequestOf<typeof secretRoutes.set>['body']): Promise<void> {
  try {
    await api(secretRoutes.set, { params: { name }, body: { ...secret, seen: { setAt: null } } });
  } catch (error) {
    throw movedIn(error) ? new Error(t('name.taken')) : error;
  }
}

export function RotateDialog({
  secret: { name, setAt, expiresAt },
  onClose,
}: {
  secret: SecretView;
  onClose(): void;
}): JSX.Element {
  const value = useSignal('');
  // The value is never shown, so the time at which it was set stands for it.
  const edit = useEdit({ saved: { value: null, setAt }, describe: describePart, overrides: () => true });
  async function save(): Promise<void> {
    await edit({ value: value.value }, (_changed, seen) =>
      api(secretRoutes.set, { params: { name }, body: { value: value.value, seen } }),
    );
    onClose();
  }
  return (
    <FormDialog title={`${t('rotate')}: ${name}`} submitLabel={t('save')} action={save} onClose={onClose}>
      <SecretField value={value} autofocus />
      {hasExpired({ expiresAt }) && <p class="notice warn">{t('stays_expired')}</p>}
    </FormDialog>
  );
}

const partLabels = {
  username: 'username',
  hosts: 'hosts',
  askEachUse: 'ask',
  listed: 'listed',
  expiresAt: 'ends',
  setAt: 'rotate',
} as const;

function describePart(name: string, now: Json): MovedPart {
  const label = t(partLabels[name as keyof typeof partLabels]);
  return { label, now: typeof now === 'number' ? formatDateTime(now) : valueText(now) };
}

function readName(text: string, taken: string[]): Reading<string> {
  const fault = nameFault(text) ?? (taken.includes(text) ? 'taken' : undefined);
  return fault ? { fault: t(`name.${fault}`) } : { value: text };
}

/** Rounded up to its largest unit. Nothing for one that has expired, or never does. */
function secondsLeft(secret: SecretView | undefined): number | undefined {
  const seconds = ((secret?.expiresAt ?? 0) - Date.now()) / 1000;
  const unit = [unitSeconds.days, unitSeconds.hours].find((size) => seconds > size) ?? unitSeconds.minutes;
  return seconds > 0 ? Math.ceil(seconds / unit) * unit : undefined;
}
