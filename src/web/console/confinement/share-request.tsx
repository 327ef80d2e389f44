import type { JSX } from 'preact';
import type { Approval } from '../../../protocol/approvals.ts';
import { rulesFixing } from '../../../protocol/inputs.ts';
import type { JsonObject } from '../../../protocol/json.ts';
import { usePreview } from '../editor/preview.ts';
import { useChanges } from '../live.ts';
import { ActionError } from '../parts/action.tsx';
import { PreviewedReach } from './hold.tsx';

/** What guests would reach through the link that an agent asks for. */
export function RequestedReach({ approval: { action } }: { approval: Approval }): JSX.Element {
  const { data, error, reload } = usePreview(action.tool as string, rulesFixing(action.fixed as JsonObject));
  useChanges('servers', reload);
  return data && !error ? <PreviewedReach preview={data} /> : <ActionError error={error} />;
}
