import type { JSX } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import { CopyButton } from '../../../../ui/copy-button.tsx';
import type { Form } from '../../../../ui/form/index.ts';
import { saveFile } from '../../../../ui/result/download.ts';
import { guestRoutes } from '../../contract/guest-routes.ts';
import type { GuestLink } from '../../contract/links.ts';
import { apiBase } from '../address.ts';
import type { Connection } from '../connection.ts';
import { newRequestId } from '../runner.ts';
import { t } from '../words.ts';
import { curlExample, mcpConfig } from './examples.ts';

interface Props {
  connection: Connection;
  link: GuestLink;
  form: Form;
}

export function ProgramPanel({ connection, link, form }: Props): JSX.Element {
  const [base, setBase] = useState<string>();
  const [downloadFailed, setDownloadFailed] = useState(false);
  // Each reading of the link may have come from a new address.
  useEffect(() => {
    apiBase().then(setBase, () => {});
  }, [link]);
  const input = form.peek();
  const requestId = useMemo(newRequestId, [JSON.stringify(input)]);

  function downloadOpenApi(): void {
    setDownloadFailed(false);
    connection.download(guestRoutes.openApi, {}).then(
      (document) => saveFile('openapi.json', document),
      () => setDownloadFailed(true),
    );
  }

  if (!base) return <p class="muted">{t('reconnecting')}</p>;
  return (
    <div class="card stack">
      <p>{t('program.intro')}</p>
      {!link.stableAddress && <p class="notice warn">{t('program.unstable')}</p>}
      <Snippet title="curl" text={curlExample(base, connection.token, input, requestId)} />
      <p class="muted">{t('program.curl')}</p>
      <Snippet title={t('program.mcpAddress')} text={`${base}/mcp`} />
      <Snippet title={t('program.mcpConfig')} text={mcpConfig(base, connection.token, link.title)} />
      <button type="button" onClick={downloadOpenApi}>
        {t('program.openApi')}
      </button>
      {downloadFailed && (
        <p class="notice bad" role="alert">
          {t('program.downloadFailed')}
        </p>
      )}
    </div>
  );
}

function Snippet({ title, text }: { title: string; text: string }): JSX.Element {
  return (
    <section class="guest-snippet" aria-label={title}>
      <div class="guest-spread">
        <h2>{title}</h2>
        <CopyButton text={text} />
      </div>
      <pre dir="ltr">{text}</pre>
    </section>
  );
}
