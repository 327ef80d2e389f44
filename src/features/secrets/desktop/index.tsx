/** @jsxImportSource react */
import { Button, COMPOSER_AREAS, host, PALETTE_AREA, type PluginContext, ROUTES_AREA } from '@hermes/plugin-sdk';
import { type CSSProperties, type ReactNode, useEffect, useRef, useState } from 'react';
import { messageOf } from '../../../platform/contract/errors.ts';
import { withoutLineEnd } from '../../../platform/vault/contract/secret-values.ts';
import { askPlugin, type DesktopPart, messages, useLanguage } from '../../../ui/desktop/app.ts';
import { saveFromDesktop } from '../contract/plugin-routes.ts';
import { hasExpired, type SecretView } from '../contract/secrets.ts';
import type english from '../locales/en/desktop-secrets.json';

const t = messages<typeof english>('desktop-secrets');
const PAGE = '/sharelet-secret';
/** The key buttons on show. The palette opens the dialog of the last, or else a page. */
const openers = new Set<() => void>();

const column = (gap: number): CSSProperties => ({ display: 'flex', flexDirection: 'column', gap });
const line = '1px solid color-mix(in srgb, currentColor 45%, transparent)';
const box: CSSProperties = {
  font: 'inherit',
  color: 'inherit',
  background: 'none',
  border: line,
  borderRadius: 6,
  padding: '6px 8px',
};

const secretsPart: DesktopPart = {
  register(ctx: PluginContext): void {
    const run = (): void => ([...openers].at(-1) ?? (() => host.navigate(PAGE)))();
    ctx.register({ id: 'secret-key', area: COMPOSER_AREAS.actions, render: () => <KeyButton /> });
    ctx.register({
      id: 'secret-page',
      area: ROUTES_AREA,
      data: { path: PAGE },
      render: () => <SecretForm onClose={() => host.navigate('/')} />,
    });
    ctx.register({
      id: 'secret',
      area: PALETTE_AREA,
      data: { id: 'sharelet.secret', label: t('give'), keywords: ['secret', 'password', 'token', 'key'], run },
    });
  },
};

function KeyButton(): ReactNode {
  useLanguage();
  const [isOpen, setIsOpen] = useState(false);
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => {
    const open = (): void => setIsOpen(true);
    openers.add(open);
    return () => void openers.delete(open);
  }, []);
  useEffect(() => (isOpen ? dialog.current?.showModal() : dialog.current?.close()), [isOpen]);
  // The dialog sits inside the composer, which must not see what is typed or pasted here.
  const keep = (event: { stopPropagation(): void }): void => event.stopPropagation();
  return (
    <>
      <Button
        type="button"
        variant="ghost"
        size="icon"
        aria-label={t('give')}
        title={t('give')}
        onClick={() => setIsOpen(true)}
      >
        <svg
          aria-hidden="true"
          width="16"
          height="16"
          viewBox="0 0 16 16"
          fill="none"
          stroke="currentColor"
          strokeWidth="1.3"
          strokeLinecap="round"
        >
          <circle cx="5" cy="11" r="3" />
          <path d="M7.2 8.8 13.5 2.5M11 5l2 2" />
        </svg>
      </Button>
      <dialog
        ref={dialog}
        aria-label={t('give')}
        style={{
          margin: 'auto',
          padding: 0,
          border: line,
          borderRadius: 10,
          color: 'CanvasText',
          background: 'Canvas',
        }}
        onClose={() => setIsOpen(false)}
        onKeyDown={keep}
        onPaste={keep}
        onInput={keep}
      >
        {isOpen && <SecretForm onClose={() => setIsOpen(false)} />}
      </dialog>
    </>
  );
}

/** No form element, since the composer around it is one. */
function SecretForm({ onClose }: { onClose(): void }): ReactNode {
  const tag = useLanguage();
  const [entry, setEntry] = useState({ name: '', value: '', username: '', hosts: '', tell: true, inEnv: false });
  const [state, setState] = useState<{ isBusy?: boolean; problem?: string }>({});
  const change = (part: Partial<typeof entry>): void => setEntry({ ...entry, ...part });
  const lines = /[\r\n]/.test(entry.value) ? entry.value.trimEnd().split(/\r\n?|\n/).length : 0;

  async function save(): Promise<void> {
    if (state.isBusy) return;
    setState({ isBusy: true });
    try {
      const saved = await askPlugin(saveFromDesktop, { body: { ...entry, name: entry.name.trim() } });
      let outcome: 'saved' | 'untold' | 'unlent' | 'expired' = 'saved';
      if (saved.maskOnly && !saved.inEnv) outcome = 'unlent';
      else if (hasExpired(saved) && !saved.inEnv) outcome = 'expired';
      else if (entry.tell && !(await tellHermes(saved))) outcome = 'untold';
      host.notify({
        kind: outcome === 'saved' ? 'success' : 'warning',
        message: t(outcome, { name: saved.name }),
      });
      onClose();
    } catch (error) {
      setState({ problem: messageOf(error) });
    }
  }

  const field = (key: 'name' | 'value' | 'username' | 'hosts', extra: object = {}): ReactNode => (
    <label style={column(4)}>
      {t(key)}
      <input
        dir="ltr"
        style={box}
        autoComplete="off"
        spellCheck={false}
        value={entry[key]}
        onChange={({ target }) => change({ [key]: target.value })}
        onKeyDown={(event) => {
          if (event.key !== 'Enter' || event.nativeEvent.isComposing) return;
          event.preventDefault();
          void save();
        }}
        {...extra}
      />
    </label>
  );
  const choice = (key: 'tell' | 'inEnv'): ReactNode => (
    <label style={{ display: 'flex', gap: 8, alignItems: 'center', minHeight: 24 }}>
      <input type="checkbox" checked={entry[key]} onChange={({ target }) => change({ [key]: target.checked })} />
      {t(key)}
    </label>
  );

  return (
    <div
      lang={tag}
      dir={tag === 'ar' ? 'rtl' : 'ltr'}
      style={{ ...column(12), width: 380, maxWidth: '85vw', padding: 16, fontSize: 13, textAlign: 'start' }}
    >
      <h2 style={{ fontSize: 15, fontWeight: 600, margin: 0 }}>{t('give')}</h2>
      {field('name', { placeholder: 'DEPLOY_TOKEN' })}
      {field('value', {
        type: 'password',
        ...(lines > 0 && { value: '', placeholder: t('lines', { lines }) }),
        onPaste(event: ClipboardEvent) {
          const text = event.clipboardData?.getData('text/plain') ?? '';
          if (!/[\r\n]/.test(text)) return;
          event.preventDefault();
          change({ value: withoutLineEnd(text) });
        },
      })}
      {field('hosts', { placeholder: 'api.example.com' })}
      {field('username')}
      {choice('tell')}
      {choice('inEnv')}
      {state.problem && (
        <p role="alert" style={{ margin: 0 }}>
          {t('failed')} <bdi>{state.problem}</bdi>
        </p>
      )}
      <div style={{ display: 'flex', gap: 8, justifyContent: 'end' }}>
        <Button type="button" variant="outline" onClick={onClose}>
          {t('cancel')}
        </Button>
        <Button type="button" aria-disabled={state.isBusy} onClick={save}>
          {t('save')}
        </Button>
      </div>
    </div>
  );
}

async function tellHermes({ name, hosts }: SecretView): Promise<boolean> {
  const session = host.state.activeSessionId.get();
  const use = hosts.length > 0 ? `{{secret:${name}}}, for secret_fetch to ${hosts.join(', ')}` : `$${name}`;
  if (!session) return false;
  const text = `I have saved a secret as ${use}. You cannot see its value.`;
  return host.request('prompt.submit', { session_id: session, text }).then(
    () => true,
    () => false,
  );
}

export default secretsPart;
