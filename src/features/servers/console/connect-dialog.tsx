import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { api } from '../../../ui/console/live.ts';
import { ActionError, useAction } from '../../../ui/console/parts/action.tsx';
import { Dialog } from '../../../ui/console/parts/dialog.tsx';
import { Field } from '../../../ui/console/parts/field.tsx';
import { configs, servers } from '../contract/routes.ts';
import { type ConfigFile, serverLimits } from '../contract/servers.ts';
import { ConfigServers } from './config-servers.tsx';
import { shared, t } from './text.ts';

const kinds = ['command', 'url', 'file'] as const;

const blank = { name: '', command: '', env: '', cwd: '', url: '', headers: '', client: '', secret: '', file: '' };
type Box = keyof typeof blank;

export function ConnectDialog({ taken, onClose }: { taken: string[]; onClose(): void }): JSX.Element {
  const [kind, setKind] = useState<(typeof kinds)[number]>('command');
  const [typed, setTyped] = useState(blank);
  const [config, setConfig] = useState<ConfigFile>();

  function pairsIn(box: 'env' | 'headers'): Record<string, string> {
    const pairs = readPairs(typed[box]);
    if (typeof pairs === 'number') throw new Error(t('pairs.wrong', { field: t(box), line: pairs }));
    return pairs;
  }

  const submit = useAction(async () => {
    const { name, command, cwd, url, client, secret, file } = typed;
    if (kind === 'file') {
      setConfig(undefined);
      return setConfig(await api(configs.read, { body: { file } }));
    }
    const oauth = client.trim() ? { clientId: client.trim(), clientSecret: secret.trim() || undefined } : undefined;
    const launch =
      kind === 'url'
        ? { url, headers: pairsIn('headers'), oauth }
        : { commandLine: command, cwd: cwd.trim() || undefined, env: pairsIn('env') };
    await api(servers.connect, { body: { name, ...launch } });
    onClose();
  });

  function field(box: Box, attributes: { rows?: number; [name: string]: unknown }, hint?: string): JSX.Element {
    const Control = attributes.rows ? 'textarea' : 'input';
    const onInput = ({ currentTarget: { value } }: { currentTarget: { value: string } }): void =>
      setTyped((last) => ({ ...last, [box]: value }));
    return (
      <Field key={box} label={t(box)} hint={hint}>
        {(control) => (
          <Control
            {...control}
            dir="ltr"
            autocomplete="off"
            spellcheck={false}
            {...attributes}
            value={typed[box]}
            onInput={onInput}
          />
        )}
      </Field>
    );
  }

  return (
    <Dialog title={shared('tools.connect')} onClose={onClose}>
      <form
        class="stack"
        onSubmit={(event) => {
          event.preventDefault();
          void submit.run();
        }}
      >
        <div class="server-kinds" role="radiogroup" aria-label={t('kind')}>
          {kinds.map((choice) => (
            <label key={choice}>
              <input
                type="radio"
                name="kind"
                checked={kind === choice}
                autofocus={choice === 'command'}
                onChange={() => setKind(choice)}
              />
              {t(choice)}
            </label>
          ))}
        </div>
        {kind === 'command' &&
          field(
            'command',
            { required: true, rows: 2, placeholder: 'npx -y @modelcontextprotocol/server-memory' },
            t('command.hint'),
          )}
        {kind === 'url' && field('url', { required: true, placeholder: 'https://example.com/mcp' }, t('url.hint'))}
        {kind === 'file' ? (
          field('file', { required: true, placeholder: '~/project/.mcp.json' }, t('file.hint'))
        ) : (
          <>
            {field('name', { required: true, dir: 'auto', maxLength: serverLimits.nameLength })}
            <details>
              <summary>{t('more')}</summary>
              <div class="stack">
                {kind === 'command'
                  ? [
                      field('env', { rows: 3, placeholder: 'API_KEY=…' }, t('pairs.hint')),
                      field('cwd', { placeholder: '~' }),
                    ]
                  : [
                      field('headers', { rows: 3, placeholder: 'Authorization: Bearer …' }, t('pairs.hint')),
                      field('client', {}, t('client.hint')),
                      field('secret', { type: 'password' }),
                    ]}
              </div>
            </details>
          </>
        )}
        <ActionError error={submit.error} />
        <div class="row actions">
          <button type="submit" class="primary" aria-disabled={submit.busy}>
            {t(kind === 'file' ? 'file.read' : 'connect')}
          </button>
        </div>
      </form>
      {kind === 'file' && config && <ConfigServers config={config} taken={taken} />}
    </Dialog>
  );
}

/** Reads a name and a value from each line, as pasted from a `.env` file or a request. Else, the line at fault. */
function readPairs(text: string): Record<string, string> | number {
  const pairs: [string, string][] = [];
  for (const [index, line] of text.split('\n').entries()) {
    if (/^\s*(#|$)/.test(line)) continue;
    const [, name, value = ''] = /^(?:export\s+)?([\w.-]+)\s*[:=]\s*(.*)$/.exec(line.trim()) ?? [];
    if (!name) return index + 1;
    pairs.push([name, value.replace(/^(["'])(.*)\1$/, '$2')]);
  }
  return Object.fromEntries(pairs);
}
