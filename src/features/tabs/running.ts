import type { AgentTool, GuardedCall } from '../../platform/calls/agent-tool.ts';
import type { JsonObject } from '../../platform/contract/json.ts';
import type { Platform } from '../../platform/platform.ts';
import type { Browsers } from './browsers.ts';
import { LentTabs } from './lent-tabs.ts';
import { Relay } from './relay.ts';
import type { Rules } from './rules/index.ts';
import { batchTool } from './tools/batch.ts';
import { browserTools } from './tools/browsers.ts';
import { computerTool } from './tools/computer.ts';
import { formTools } from './tools/forms.ts';
import { logTools } from './tools/logs.ts';
import { pageSecrets } from './tools/page-secrets.ts';
import { Pictures } from './tools/pictures.ts';
import { readingTools } from './tools/reading.ts';
import { toolServer } from './tools/tab-tool.ts';
import { tabTools } from './tools/tabs.ts';
import { uploadTools } from './tools/uploads.ts';
import type { UploadFolders } from './upload-folders.ts';

/** What tabs need of other features. */
export interface TabsNeeds {
  secrets: Parameters<typeof pageSecrets>[0];
  publicAddress(): string | undefined;
  /** The door's guards, which see a batch but not its steps. */
  guardCall(call: GuardedCall): Promise<void>;
}

/** All that is loaded only once a browser is paired, or about to be. */
export interface Running {
  relay: Relay;
  lent: LentTabs;
  tools: AgentTool[];
}

export function run(
  platform: Platform,
  parts: { browsers: Browsers; folders: UploadFolders; rules: Rules } & TabsNeeds,
): Running {
  const { browsers, folders, rules, guardCall } = parts;
  const secrets = pageSecrets(parts.secrets);
  const lent = new LentTabs(platform);
  const relay = new Relay(platform, browsers, (id) => ({
    ping() {},
    rules: (report) => rules.reported(id, report),
    lent: ({ loans, change }) => lent.report(id, loans, change),
  }));
  const pictures = new Pictures();
  const steps = [
    ...tabTools,
    ...readingTools(),
    computerTool(pictures),
    ...formTools(secrets),
    ...uploadTools(folders, pictures),
    ...logTools,
  ];
  const batch = batchTool(steps, (name, args, { agent, signal }) =>
    guardCall({ agent, signal, tool: { name }, args: args as JsonObject }),
  );
  const serve = toolServer(platform, browsers, relay, secrets);
  return { relay, lent, tools: [...[...steps, batch].map(serve), ...browserTools(browsers, relay)] };
}
