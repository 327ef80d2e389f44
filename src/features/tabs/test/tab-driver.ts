import { startService } from '../../../../test/support/service.ts';
import { connectTabsAgent, startBrowser } from './extension.ts';

/** A service, a paired browser that allows every site, and an agent. */
export async function startLending() {
  const [service, browser] = await Promise.all([startService(), startBrowser()]);
  const browserId = await browser.pair(service, 'Work');
  await browser.settle({ enabled: true, siteMode: 'all' });
  return { service, browser, browserId, agent: await connectTabsAgent(service) };
}

/** The reference on the first line of a read that starts with `start`, such as `button "Save"`. */
export function refIn(outline, start) {
  const line = outline.split('\n').find((each) => each.trimStart().startsWith(start));
  if (!line) throw new Error(`No line starts with ${start} in:\n${outline}`);
  return /\[(ref_\d+)\]/.exec(line)[1];
}

/** An agent's calls in one tab, with controls named as a read shows them. */
export function inTab(agent, tabId) {
  const call = (tool, input) => agent.call(tool, { tabId, ...input });
  const read = (input) => call('read_page', input);
  const ref = async (start) => refIn(await read(), start);
  const act = (action, input) => call('computer', { action, ...input });
  return {
    ...{ tabId, call, read, ref, act },
    text: () => call('get_page_text'),
    script: (text) => call('javascript', { text }),
    click: async (start) => act('left_click', { ref: await ref(start) }),
    fill: async (start, value) => call('form_input', { ref: await ref(start), value }),
  };
}

export async function openTab(agent, url) {
  return inTab(agent, (await agent.call('tabs_create', { url })).tabId);
}
