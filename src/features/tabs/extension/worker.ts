// The browser wakes a stopped worker only for listeners that were added in its first turn, so nothing here awaits.
import type { LoanEvent } from '../contract/tabs.ts';
import { createCommands } from './commands/index.ts';
import { Connection } from './connection.ts';
import { Loans } from './loans.ts';
import type { PairingRequest } from './pairing.ts';
import { createIndicator, createPolicy } from './policy/index.ts';
import { serveToolbar } from './policy/toolbar.ts';

const policy = createPolicy();
const indicator = createIndicator();
const loans = new Loans(policy, indicator, reportLoans);
const connection = new Connection(
  { ...createCommands(policy, indicator, loans), ...policy.handlers },
  (peer, address) => {
    policy.connected(peer, address);
    void loans.ready.then(() => reportLoans());
  },
);
serveToolbar(loans);

function reportLoans(change?: LoanEvent): void {
  connection.peer?.request('lent', { loans: loans.list(), change }).catch(() => {});
}

chrome.runtime.onMessage.addListener(({ pairing }: { pairing?: PairingRequest }, _sender, reply) => {
  if (pairing) void connection.change(pairing).then(reply);
  return pairing !== undefined;
});
chrome.runtime.onStartup.addListener(() => connection.keepUp());
chrome.alarms.onAlarm.addListener(() => connection.keepUp());
void chrome.alarms.create('reconnect', { periodInMinutes: 0.5 });
void connection.keepUp();
