import type { Protocol } from 'devtools-protocol';
import type { LogEntry } from '../../contract/commands.ts';
import { tabLimits } from '../../contract/tabs.ts';
import type { Debuggee, SessionId } from './debuggee.ts';
import type { Frames } from './frames.ts';

const ENTRY_CHARACTERS = 100_000;

/** `sites` are the addresses that an entry tells of. It is shown only while all of them may be read. */
type Entry = LogEntry & { sites: string[]; requestId?: string };

/** The latest console messages and requests of a tab, since it came to its present origin. */
export class Logs {
  console: Entry[] = [];
  network: Entry[] = [];

  constructor(debuggee: Debuggee, frames: Frames) {
    const say = (kind: string, text: string, contextId: number | undefined, session: SessionId): void => {
      const context = frames.context(contextId ?? -1, session);
      if (!context?.auxData?.isDefault) return;
      // A frame with no origin could belong to any site.
      if (context.origin.startsWith('http')) add(this.console, { kind, text, sites: [context.origin] });
    };
    const conclude = (id: string, outcome: string): void => {
      const entry = this.network.findLast(({ requestId }) => requestId === id);
      if (entry) entry.outcome ??= outcome;
    };
    let topOrigin: string | undefined;

    debuggee.on('Page.frameNavigated', ({ frame }) => {
      if (frame.parentId) return;
      if (frame.securityOrigin !== topOrigin) {
        this.console = [];
        this.network = this.network.filter(({ requestId }) => requestId === frame.loaderId);
      }
      topOrigin = frame.securityOrigin;
    });
    debuggee.on('Runtime.executionContextCreated', ({ context }) => {
      topOrigin ??= context.origin;
    });
    debuggee.on('Runtime.consoleAPICalled', ({ type, args, executionContextId }, session) =>
      say(type, args.map(shown).join(' '), executionContextId, session),
    );
    debuggee.on('Runtime.exceptionThrown', ({ exceptionDetails: { exception, text, executionContextId } }, session) =>
      say('error', exception ? `${text} ${shown(exception)}` : text, executionContextId, session),
    );
    debuggee.on(
      'Network.requestWillBeSent',
      ({ requestId, request: { method, url }, documentURL, redirectResponse }) => {
        if (redirectResponse) conclude(requestId, String(redirectResponse.status));
        if (url.startsWith('http'))
          add(this.network, { kind: method, text: url, sites: [url, documentURL], requestId });
      },
    );
    debuggee.on('Network.responseReceived', ({ requestId, response }) => conclude(requestId, String(response.status)));
    debuggee.on('Network.loadingFailed', ({ requestId, errorText }) => conclude(requestId, errorText));
  }
}

function add(log: Entry[], entry: Entry): void {
  if (entry.text.length > ENTRY_CHARACTERS) entry.text = `(${entry.text.length} characters, too long to keep)`;
  if (log.push(entry) > tabLimits.logEntries) log.shift();
}

function shown({ value, description, preview, subtype, type }: Protocol.Runtime.RemoteObject): string {
  if (!preview || (subtype && subtype !== 'array')) return description ?? (type === 'undefined' ? type : String(value));
  // The browser shortens long strings in a preview, and half a secret would pass the mask.
  const parts = preview.properties.map(
    ({ name, value = '' }) => `${subtype ? '' : `${name}: `}${value.includes('…') ? '…' : value}`,
  );
  const inside = [...parts, ...(preview.overflow ? ['…'] : [])].join(', ');
  return subtype ? `[${inside}]` : `{${inside}}`;
}
