import type { AgentTool } from '../../../platform/calls/agent-tool.ts';
import type { Platform } from '../../../platform/platform.ts';
import type { Browsers } from '../browsers.ts';
import type { Connections } from '../connections.ts';
import type { UploadFolders } from '../upload-folders.ts';
import { batchTool } from './batch.ts';
import { browserTools } from './browsers.ts';
import { computerTool } from './computer.ts';
import { formTools } from './forms.ts';
import { logTools } from './logs.ts';
import { pageSecrets } from './page-secrets.ts';
import { Pictures } from './pictures.ts';
import { readingTools } from './reading.ts';
import { toolServer } from './tab-tool.ts';
import { tabTools } from './tabs.ts';
import { uploadTools } from './uploads.ts';

/** Every tool that agents get once a browser is paired. */
export function createTools(
  platform: Platform<'vault'>,
  browsers: Browsers,
  connections: Connections,
  folders: UploadFolders,
): AgentTool[] {
  const secrets = pageSecrets(platform.vault);
  const pictures = new Pictures();
  const steps = [
    ...tabTools,
    ...readingTools(),
    computerTool(pictures),
    ...formTools(secrets),
    ...uploadTools(folders, pictures),
    ...logTools,
  ];
  const serve = toolServer(platform, browsers, connections, secrets);
  return [...[...steps, batchTool(steps)].map(serve), ...browserTools(browsers, connections)];
}
