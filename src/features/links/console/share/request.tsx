import type { JSX } from 'preact';
import type { Approval } from '../../../../platform/approvals/contract/approvals.ts';
import type { JsonObject } from '../../../../platform/contract/json.ts';
import { useChanges } from '../../../../ui/console/live.ts';
import { ActionError } from '../../../../ui/console/parts/action.tsx';
import { PreviewedReach } from '../../../servers/console/confinement/hold.tsx';
import { rulesFixing } from '../../contract/inputs.ts';
import { usePreview } from '../editor/preview.ts';

/** What guests would reach through the link that an agent asks for. */
export function RequestedReach({ approval: { action } }: { approval: Approval }): JSX.Element {
  const { data, error, reload } = usePreview(action.tool as string, rulesFixing(action.fixed as JsonObject));
  useChanges('servers', reload);
  return data && !error ? <PreviewedReach preview={data} /> : <ActionError error={error} />;
}
