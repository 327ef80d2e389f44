import type { JSX } from 'preact';
import type { JsonObject } from '../../../../platform/contract/json.ts';
import { useChanges, useLive } from '../../../../ui/console/live.ts';
import { ActionError } from '../../../../ui/console/parts/action.tsx';
import type { Slots } from '../../../../ui/console/plug-ins.tsx';
import { useReport } from '../../../../ui/console/progress.ts';
import { hrefOf } from '../../../../ui/console/route.ts';
import { messages } from '../../../../ui/i18n.ts';
import { PreviewedReach } from '../../../servers/console/confinement/hold.tsx';
import { servers } from '../../../servers/contract/routes.ts';
import { rulesFixing } from '../../contract/inputs.ts';
import { linkRoutes } from '../../contract/routes.ts';
import type english from '../../locales/en/approvals.json';
import { usePreview } from '../editor/preview.ts';
import { LinksReady } from './links-ready.tsx';

const t = messages<typeof english>('approvals');

/** What guests would reach through the link that an agent asks for. */
export function RequestedReach({ approval: { action } }: Slots['request']): JSX.Element {
  const { data, error, reload } = usePreview(action.tool as string, rulesFixing(action.fixed as JsonObject));
  useChanges(servers.list, reload);
  useReport(error ? 'failed' : data ? 'ready' : 'loading');
  return data && !error ? <PreviewedReach preview={data} /> : <ActionError error={error} />;
}

export function OpenLink({ approval }: Slots['requestLinks']): JSX.Element {
  return <a href={hrefOf('links', approval.outcome as string)}>{t('open_link')}</a>;
}

/** The link that approving has just made. */
export function ApprovedLink({ approval, onClose }: Slots['approved']): JSX.Element {
  const { data, error } = useLive(linkRoutes.get, { params: { id: String(approval.outcome) } });
  return data ? <LinksReady links={[data]} leftOut={[]} onClose={onClose} /> : <ActionError error={error} />;
}
